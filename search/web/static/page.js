// The page works without this file. With it, the same URLs load in place and as you type.
import { suggestKeywords } from "./suggestions.js";

const TYPING_PAUSE_MS = 150;
const PROGRESS_POLL_MS = 3000;
const byId = (id) => document.getElementById(id);
const box = byId("q");
const isSearchPage = byId("content").hasAttribute("data-search");
const narrow = matchMedia("(max-width: 50rem)");

let loading = null;
let typingTimer = null;
let pollTimer = null;
// One burst of typing makes one history entry.
let typingIn = null;
let shownSearch = location.search;

function addressOf(form, changes = {}) {
  const parameters = new URLSearchParams(new FormData(form));
  for (const [name, value] of Object.entries(changes)) parameters.set(name, value);
  for (const name of ["q", "within", "partial"]) if (!parameters.get(name)) parameters.delete(name);
  return new URL(`./?${parameters}`, location.href);
}

async function fetchPage(address, signal) {
  const response = await fetch(address, { signal });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function load(address, historyStep) {
  if (!isSearchPage) return location.assign(address);
  clearTimeout(typingTimer);
  loading?.abort();
  const mine = (loading = new AbortController());
  byId("content").setAttribute("aria-busy", "true");
  try {
    const page = await fetchPage(address, mine.signal);
    if (historyStep) history[String(address) === location.href ? "replaceState" : historyStep](null, "", address);
    show(page);
    return true;
  } catch {
    // The browser's own error page says best that the server has gone.
    if (!mine.signal.aborted) location.assign(address);
    return false;
  } finally {
    if (loading === mine) loading = null;
  }
}

function show(page) {
  const focused = document.activeElement;
  const hadFocus = byId("content").contains(focused);
  const open = byId("facets")?.open ?? !narrow.matches;
  const keepsTyping = focused.id === "within" && typingIn === focused && page.getElementById("within");
  document.title = page.title;
  for (const selector of ["#search-state", ".foot"]) {
    document.querySelector(selector).replaceWith(page.querySelector(selector));
  }
  if (keepsTyping) {
    // The field itself stays, or an input method would lose what it is composing.
    for (const selector of ["#main", ".facet > ul", ".facet .remarks"]) {
      document.querySelector(selector).replaceWith(page.querySelector(selector));
    }
    byId("content").removeAttribute("aria-busy");
  } else {
    byId("content").replaceWith(page.getElementById("content"));
    if (byId("facets")) byId("facets").open = open;
    if (hadFocus) (byId(focused.id) ?? byId("main")).focus({ preventScroll: true });
  }
  shownSearch = location.search;
  byId("announcer").textContent = byId("summary").textContent;
  followTagging();
}

// Only the progress changes under the reader, until there are first keywords to show.
function followTagging() {
  clearTimeout(pollTimer);
  if (!byId("progress")) return;
  pollTimer = setTimeout(async () => {
    const search = shownSearch;
    const page = document.hidden ? null : await fetchPage(location.href).catch(() => null);
    if (page?.getElementById("facets") && !loading && search === shownSearch) {
      if (!document.querySelector(".tag") && page.querySelector(".tag")) return show(page);
      byId("progress")?.replaceWith(page.getElementById("progress") ?? "");
    }
    followTagging();
  }, PROGRESS_POLL_MS);
}

function typed({ target: field, isComposing }) {
  if (!isSearchPage || isComposing || !["q", "within"].includes(field.id)) return;
  clearTimeout(typingTimer);
  typingTimer = setTimeout(async () => {
    const changes = field === box ? { partial: /\S$/.test(box.value) ? "true" : "" } : {};
    const step = typingIn === field && field.dataset.inHistory ? "replaceState" : "pushState";
    typingIn = field;
    if (await load(addressOf(field.form, changes), step)) field.dataset.inHistory = "yes";
  }, TYPING_PAUSE_MS);
}

// Ends a burst of typing. What was typed into `field` gives way to `address` in the history.
function go(address, field) {
  const step = field && typingIn === field && field.dataset.inHistory ? "replaceState" : "pushState";
  endTyping();
  return load(address, step);
}

function endTyping() {
  if (typingIn) delete typingIn.dataset.inHistory;
  typingIn = null;
}

const showQuery = (search) => (box.value = new URLSearchParams(search).get("q") ?? "");

document.addEventListener("input", typed);
document.addEventListener("compositionend", typed);

document.addEventListener("submit", (event) => {
  if (event.target.id === "chooser") return;
  event.preventDefault();
  go(addressOf(event.target), event.target.querySelector("[type=search]"));
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("#content a[href^='./?']");
  if (!link || !isSearchPage || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const toTop = link.closest("#main");
  showQuery(link.search);
  if ((await go(link.href)) && toTop) scrollTo(0, 0);
});

addEventListener("popstate", () => {
  if (location.search === shownSearch && !loading) return;
  endTyping();
  showQuery(location.search);
  load(location.href);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  box.focus();
  box.select();
});

byId("chooser")?.addEventListener("change", (event) => event.currentTarget.submit());

suggestKeywords(box, byId("suggestions"), (keyword) => {
  box.value = "";
  const address = addressOf(box.form);
  address.searchParams.delete("exclude", keyword);
  address.searchParams.append("keyword", keyword);
  go(address, box);
});

function fitFacets() {
  if (byId("facets")) byId("facets").open = !narrow.matches;
}
narrow.addEventListener("change", fitFacets);
fitFacets();
document.querySelectorAll(".graph").forEach((graph) => (graph.scrollLeft = (graph.scrollWidth - graph.clientWidth) / 2));
followTagging();
