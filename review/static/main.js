// Shows the section that the address names, and the progress of changes.
import { documents, oneDocument } from "./documents.js";
import { fill, h, state } from "./dom.js";
import { changes } from "./history.js";
import { learning } from "./learning.js";
import { queue } from "./queue.js";
import { get, Refusal } from "./server.js";
import { tags } from "./tags.js";

const SECTIONS = { queue, documents, document: oneDocument, tags, learning, history: changes };
const [main, progress, reviewer, field] = ["main", "progress", "reviewer", "field"].map((id) => document.getElementById(id));
let leaving = new AbortController();
let timer;

function useToken(token) {
  localStorage.setItem("swkeys-token", token.trim());
  if (location.hash.startsWith("#token=")) history.replaceState(null, "", "#queue");
  watch();
  return show();
}

function signIn(message) {
  const input = h("input", { type: "password", "aria-label": "Token", placeholder: "Or paste the token", pattern: "\\s*[!-~]+\\s*", required: true });
  const onsubmit = (event) => (event.preventDefault(), useToken(input.value));
  return state("This page needs its token", message, h("form.actions", { onsubmit }, input, h("button.primary", "Open")));
}

async function show() {
  // The token comes after the #, which a browser sends to no server.
  if (location.hash.startsWith("#token=")) return useToken(location.hash.slice("#token=".length));
  const [, asked, query] = location.hash.match(/^#?([^?]*)\??(.*)/s);
  const name = Object.hasOwn(SECTIONS, asked) ? asked : "queue";
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  for (const tab of document.querySelectorAll(".bar nav a")) {
    if (tab.hash.startsWith(`#${name}`)) {
      tab.setAttribute("aria-current", "page");
      document.title = `${tab.textContent} · swkeys review`;
    } else tab.removeAttribute("aria-current");
  }
  const section = h("div", { tabindex: -1 }, h("p.hint.loading", "Loading…"));
  fill(main, section);
  scrollTo(0, 0);
  try {
    await SECTIONS[name](section, Object.fromEntries(new URLSearchParams(query)), signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const again = h("button", { onclick: show }, "Try again");
    fill(section, error.status === 401 ? signIn(error.message) : state("That didn't work", error.message, again));
  }
}

/** Asks how far changes have got, until they are done. `written` tells the sections to show new counts. */
async function watch(wasWriting = false) {
  const overview = await get("overview").catch(() => null);
  clearTimeout(timer);
  if (!overview) return;
  const { index, target, targets, is_writing, is_retagging, has_workers, problem } = overview;
  fill(document.getElementById("index"), index);
  if (!field.length) fill(field, targets.map((name) => h("option", { selected: name === target }, name))).hidden = targets.length < 2;
  const retagging = has_workers ? "Workers are retagging the index. You can carry on meanwhile." : "Some documents wait to be retagged, but no worker is running. Start one with: swkeys worker";
  const text = problem ?? (is_writing ? "Writing the change to its documents…" : is_retagging && retagging);
  fill(progress, text).hidden = !text;
  if (wasWriting && !is_writing) dispatchEvent(new Event("written"));
  if (is_writing || is_retagging) timer = setTimeout(watch, is_writing ? 400 : 3000, is_writing);
}

reviewer.value = localStorage.getItem("swkeys-reviewer") ?? "";
reviewer.addEventListener("input", () => localStorage.setItem("swkeys-reviewer", reviewer.value));
field.addEventListener("change", () => (location.search = new URLSearchParams({ field: field.value })));
addEventListener("hashchange", show);
addEventListener("changed", () => watch(true));
if (!location.hash.startsWith("#token=")) watch();
show();
