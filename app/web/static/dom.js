export const byId = (id) => document.getElementById(id);

// Children that are strings become text, so names from files are never read as markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// For boards and graphs, which the server draws, escaping what it puts in them.
export function showDrawing(box, svg) {
  box.innerHTML = svg;
  return box.firstElementChild;
}

export const cell = (className, ...children) => element("td", { className }, ...children);
export const chip = (seat) => element("i", { className: `chip seat${seat}` });
export const option = (value, label = value) => element("option", { value }, label);
export const signed = (equity, digits = 3) => (equity <= -0.5 / 10 ** digits ? "−" : "+") + Math.abs(equity).toFixed(digits);

export const rating = (pr, digits = 1) => pr?.toFixed(digits) ?? "–";

export const queryString = (query) => new URLSearchParams(Object.entries(query).filter(([, value]) => (value ?? "") !== ""));
export const address = (screen, query) => `#${screen}?${queryString(query)}`;

// It goes at the foot of the `form` that is to be corrected, or else at the top of the page.
export function showError(message, form) {
  const error = byId("error");
  Object.assign(error, { textContent: message, hidden: !message });
  if (form) form.appendChild(error).scrollIntoView({ block: "nearest" });
  else document.querySelector("header").after(error);
}

// Without a share, the bar only shows that something is going on.
export function showProgress(bar, share) {
  if (share) bar.value = share;
  else bar.removeAttribute("value");
}

const LONGEST_CLICK_MS = 1000;
let click = Promise.resolve();
addEventListener("pointerdown", () => {
  click = new Promise((done) => {
    addEventListener("pointerup", () => setTimeout(done), { once: true });
    setTimeout(done, LONGEST_CLICK_MS);
  });
});

// A click is lost if its target moves between the press and the release, so drawing can wait for this.
export const clickToEnd = () => click;

export function showButtons(box, buttons, onChoice, { primary = true } = {}) {
  const made = buttons.map(([action, label], at) => {
    const repeatable = action === "undo";
    return element("button", {
      textContent: label,
      className: primary && !at && !repeatable ? "primary" : "",
      // The second half of a double click, or a held key, would land on whichever button came next.
      onclick: (event) => (repeatable || event.detail < 2) && onChoice(action),
      onkeydown: (event) => !(event.repeat && event.key === "Enter"),
    });
  });
  box.replaceChildren(...made);
}
