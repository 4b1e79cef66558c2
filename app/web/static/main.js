import { byId, showError } from "./common.js";
import { openPlay } from "./play.js";
import { openStudy } from "./study.js";

function route() {
  const [name, query] = location.hash.slice(1).split("?");
  const page = name === "study" ? "study" : "play";
  for (const each of ["play", "study"]) {
    byId(each).hidden = each !== page;
    byId(`${each}-tab`).ariaCurrent = each === page ? "page" : null;
  }
  showError("");
  if (page === "study") openStudy(new URLSearchParams(query).get("position"));
  else openPlay();
}

addEventListener("hashchange", route);
route();
