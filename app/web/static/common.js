export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function showError(message) {
  byId("error").textContent = message;
  byId("error").hidden = !message;
}

// Resolves to the server's answer, or to null once the reason has been shown.
export async function ask(path, body) {
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    const answer = await response.json();
    showError(answer.error ?? "");
    return response.ok ? answer : null;
  } catch {
    showError("The server does not answer. Start `barpoint web` again and reload; your game is kept.");
    return null;
  }
}
