// Requests to the server, with the token where it wants one.
import { dialog } from "./dialog.js";
import { h } from "./dom.js";
import { field, form } from "./widgets.js";

let asking;

// An answer redraws the page. Between a press and its release that would take the button away, and lose the click.
let [released, release] = [];
addEventListener("pointerdown", ({ button, target }) => {
  if (button || !target.closest("button, a, label, [role=row], [role=option]") || target.closest("select")) return;
  released ??= new Promise((resolve) => (release = resolve));
});
for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"])
  addEventListener(type, () => released && (setTimeout(release), (released = null)));

async function askForToken(refused) {
  const input = h("input", { type: "password", required: true, pattern: "[!-~]+", autocomplete: "off" });
  const token = await dialog("This server needs a token", (close) =>
    form(
      ".stack",
      () => close(input.value),
      refused && h("p.notice.bad", "That token was not accepted."),
      field("Token", input, "Whoever started cobid has it. It is kept until you close this tab."),
      h("button.button.primary", "Continue"),
    ),
  );
  if (token) sessionStorage.setItem("token", token);
  asking = undefined;
}

/** The response, whatever its status. `body` is a File or JSON text. */
export async function send(method, path, body) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": body instanceof File ? "application/octet-stream" : "application/json" };
  headers["Cobid-Page"] = "1"; // messages then come in words for the page
  if (token) headers.Authorization = `Bearer ${token}`;
  const response = await fetch(path, { method, headers, body }).catch(() => {
    throw new Error("cobid is not answering. Start cobid serve again: every saved decision is kept.");
  });
  if (response.status !== 401) return response;
  if (token === sessionStorage.getItem("token")) await (asking ??= askForToken(token));
  return send(method, path, body);
}

export async function request(method, path, body) {
  const response = await send(method, path, body instanceof File ? body : JSON.stringify(body));
  const answer = await response.json().catch(() => ({}));
  while (released) await released;
  if (response.ok) return answer;
  const message = answer.detail ?? `The server answered ${response.status} ${response.statusText}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

/** Hand the user a file that the server sent as {name, content}. */
export function saveFile({ name, content }) {
  const href = URL.createObjectURL(new Blob([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
