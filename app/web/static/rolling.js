// The buttons of a rollout for the library. It goes on behind other screens, and its trials are kept if it is stopped.

import { showProgress } from "./dom.js";
import { follow, pause } from "./server.js";

// The server saves when it notices that the page has stopped reading.
const SAVING_MS = 1500;

// `request` says what to roll out, and `onChange` is called whenever the library may have new results.
export function rolloutControl(box, request, onChange) {
  const [button, bar, status] = ["button", "progress", "span"].map((selector) => box.querySelector(selector));
  const state = { running: null, isOffered: false, isRolledOut: false };

  function draw() {
    const { running, isOffered, isRolledOut } = state;
    button.textContent = running ? "Stop" : isRolledOut ? "More trials" : "Roll out";
    button.disabled = !running && !isOffered;
    bar.hidden = status.hidden = !running;
  }

  async function run() {
    const { signal } = (state.running = new AbortController());
    status.textContent = "";
    showProgress(bar, 0);
    draw();
    for await (const update of follow("library/rollout", request(), signal)) {
      showProgress(bar, update.done);
      status.textContent = update.status ?? "";
      if (update.has_changed) await onChange();
    }
    state.running = null;
    draw();
    if (signal.aborted) pause(SAVING_MS).then(onChange);
  }

  button.onclick = ({ detail }) => detail > 1 || void (state.running ? state.running.abort() : run());
  return {
    isRunning: () => Boolean(state.running),
    offer(isOffered, isRolledOut) {
      Object.assign(state, { isOffered, isRolledOut });
      draw();
    },
  };
}
