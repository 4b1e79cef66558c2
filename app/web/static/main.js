// A screen exports `open(query)`, and may export `close()` and `onKey(event)`.

import { byId, showError } from "./dom.js";
import * as drill from "./drill.js";
import * as library from "./library.js";
import * as play from "./play.js";
import * as positions from "./positions.js";
import * as progress from "./progress.js";
import * as review from "./review.js";
import * as study from "./study.js";

const SCREENS = new Map(Object.entries({ play, study, library, review, positions, progress, drill }));
let current = null;

function route() {
  const [asked, query] = location.hash.slice(1).split("?");
  const name = SCREENS.has(asked) ? asked : "play";
  if (current !== SCREENS.get(name)) {
    current?.close?.();
    scrollTo(0, 0);
  }
  current = SCREENS.get(name);
  for (const each of SCREENS.keys()) byId(each).hidden = each !== name;
  const tab = byId(`${name}-tab`) ?? byId("library-tab");
  for (const each of tab.parentNode.children) each.ariaCurrent = each === tab ? "page" : null;
  document.title = `${tab.textContent} · barpoint`;
  showError("");
  current.open(Object.fromEntries(new URLSearchParams(query)));
}

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("select, textarea, input:not([type=checkbox]), dialog *");
  if (!isTyping && !event.defaultPrevented && !event.ctrlKey && !event.metaKey && !event.altKey) current.onKey?.(event);
});
byId("error").onclick = () => showError("");
addEventListener("hashchange", ({ newURL }) => {
  // An answer for the screen that is being left may have written its own address in the meantime.
  history.replaceState(history.state, "", newURL);
  route();
});
route();
