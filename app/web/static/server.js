import { byId, showError } from "./dom.js";

const NO_ANSWER = "The server does not answer. Start `barpoint web` again; nothing is lost.";

export class Refusal extends Error {}

export async function post(path, body, signal) {
  const isFile = body instanceof Blob;
  const response = await fetch(`/api/${path}`, {
    method: "POST",
    headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
    body: isFile ? body : JSON.stringify(body),
    signal,
  });
  if (!response.ok) throw new Refusal((await response.json()).error);
  return response;
}

export const isServerAway = () => byId("error").textContent === NO_ANSWER;
export const reasonFor = (error) => (error instanceof Refusal ? error.message : NO_ANSWER);

// Resolves to the answer; or to null, once the reason has been shown or if the request was called off.
export async function ask(path, body, signal, form) {
  try {
    const answer = await (await post(path, body, signal)).json();
    signal?.throwIfAborted();
    showError("");
    return answer;
  } catch (error) {
    if (!signal?.aborted) showError(reasonFor(error), form);
    return null;
  }
}

// Resolves to the answer or to the error, and leaves alone whatever error is shown.
export const quietly = (path, body) => post(path, body).then((response) => response.json()).catch((error) => error);

// Yields each line of a long answer as it comes. Calling the request off stops the server's work.
export async function* follow(path, body, signal) {
  try {
    const reader = (await post(path, body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
    if (isServerAway()) showError("");
    let unfinished = "";
    for (let part; !(part = await reader.read()).done; ) {
      const lines = (unfinished + part.value).split("\n");
      unfinished = lines.pop();
      for (const update of lines.map((line) => JSON.parse(line))) {
        signal.throwIfAborted();
        if (update.error) throw new Refusal(update.error);
        yield update;
      }
    }
  } catch (error) {
    if (!signal.aborted) showError(reasonFor(error));
  }
}

// Each call of the returned function gives a signal, and calls off the one that it gave before.
export function onlyLatest() {
  let controller = null;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

// The returned function runs each task once those before it have ended.
export function inTurn() {
  let last = Promise.resolve();
  return (task) => (last = last.then(task, task));
}

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
