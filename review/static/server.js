// Requests to the API, and the messages that report them.
import { fill, h } from "./dom.js";

const messages = document.getElementById("messages");
const field = encodeURIComponent(new URLSearchParams(location.search).get("field") ?? "");
const SECONDS_SHOWN = 10;
let unanswered = 0;

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const reviewer = () => document.getElementById("reviewer").value.trim();

export async function send(path, options = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("swkeys-token") ?? ""}`, "Tag-Field": field, ...options.headers };
  const reply = await fetch(`api/${path}`, { ...options, headers, cache: "no-store" }).catch(() => {
    throw new Refusal("The review server can't be reached. Check that swkeys review is running.");
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({}));
  throw new Refusal(problem.error ?? `The server failed (${reply.status}). Its log says why.`, reply.status);
}

export async function get(path, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return (await send(`${path}?${query}`)).json();
}

export async function post(path, body) {
  unanswered++;
  try {
    const signed = body && JSON.stringify({ ...body, name: reviewer() });
    return await (await send(path, { method: "POST", body: signed, headers: { "Content-Type": "application/json" } })).json();
  } finally {
    unanswered--;
  }
}

addEventListener("beforeunload", (event) => unanswered && event.preventDefault());

/** Shows a message with an optional button. A failure stays until it is closed. */
export function tell(text, { isFailure = false, label, action } = {}) {
  const close = () => message.remove();
  const message = h(
    `p.message${isFailure ? ".failure" : ""}`,
    { role: isFailure ? "alert" : null },
    h("span", text),
    action && h("button", { onclick: () => (close(), action()) }, label),
    h("button.close", { "aria-label": "Close", onclick: close }, "×"),
  );
  const failures = [...messages.querySelectorAll(".failure")].filter((old) => old.childElementCount > 2 || old.firstChild.textContent !== text);
  fill(messages, failures, message);
  if (!isFailure) setTimeout(close, 1000 * SECONDS_SHOWN);
}

/** Reports a change, with a button that undoes it and then calls `afterwards`. */
export function tellDone(text, event, afterwards) {
  dispatchEvent(new Event("changed"));
  const action = async () => {
    await post("undo", { event });
    tell("Undone.");
    dispatchEvent(new Event("changed"));
    afterwards?.();
  };
  tell(event ? text : "Nothing needed changing.", event ? { label: "Undo", action } : {});
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  tell(event.reason.message, { isFailure: true });
});
