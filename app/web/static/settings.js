// Study's form of dice, cube, score and rules.

import { byId } from "./dom.js";

const form = byId("settings");
// `namedItem`, because a control is called "length".
const control = (name) => form.elements.namedItem(name);

// Typing a value again fires no change, so Enter, and leaving a field, ask for a refused one to be tried again.
export function watchSettings(onChange, onRetry) {
  form.onsubmit = (event) => {
    event.preventDefault();
    onRetry();
  };
  form.addEventListener("focusout", ({ relatedTarget }) => {
    if (!byId("unapplied").hidden && !byId("unapplied").contains(relatedTarget)) onRetry();
  });
  form.onchange = ({ target }) => {
    if (target.type === "checkbox") return onChange(target.name, target.checked);
    target.defaultValue = target.value;
    onChange(target.name, "number" in target.dataset ? Number(target.value) : target.value.trim());
  };
}

// Leaves alone a control whose change is still to be answered, or that is being typed in.
export function showSettings(settings, unanswered) {
  for (const [name, value] of Object.entries(settings)) {
    const field = control(name);
    if (name in unanswered) continue;
    if (field.type === "checkbox") field.checked = value;
    else if (!isBeingTyped(field) && field.value !== String(value)) field.value = field.defaultValue = value;
  }
  for (const label of form.querySelectorAll("[data-for]")) {
    label.hidden = label.dataset.for !== (settings.length ? "match" : "money");
  }
}

const isBeingTyped = (field) => field.matches("input:focus") && field.value !== field.defaultValue;
