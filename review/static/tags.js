// The facet's tags: renaming, merging, blocking and protecting them.
import { tagBox } from "./completion.js";
import { chip, counted, fill, h, latest, link, linkTo, number, paging, quoted, searchBox, state } from "./dom.js";
import { get, post, tellDone } from "./server.js";

const ACTIONS = {
  rename: { verb: "Rename", done: "Renamed", effect: "Documents get the new name, now and in future." },
  merge: { verb: "Merge", done: "Merged", effect: "They become one tag, now and in future." },
  block: { verb: "Block", done: "Blocked", effect: "No document gets a blocked tag, now or in future." },
  protect: { verb: "Protect", done: "Protected", effect: "A protected tag is kept whole and spelled as it is, so other documents that mention it may gain it." },
};
const LISTS = { block: "Blocked", rename: "Renamed", protect: "Protected", synonym: "Synonyms", "stop-word": "Stop words" };
const SUGGESTIONS_SHOWN = 5;
const ENTRIES_SHOWN = 100;

/** Asks for a change to be confirmed, showing how many documents it touches, and then makes it. */
async function confirmChange(action, tags, to, afterwards) {
  const { verb, done, effect } = ACTIONS[action];
  const isNaming = action === "rename" || action === "merge";
  const [touched, problem] = [h("p.touched", { role: "status" }, "Counting…"), h("p.refusal", { role: "alert" })];
  const box = isNaming && tagBox("New name", (tag) => ((box.input.value = tag), go.focus()), { value: to, required: true });
  const go = h("button.primary", verb);
  const count = latest(async () => {
    const others = tags.filter((tag) => !box || tags.length === 1 || tag !== box.input.value.trim());
    return post("tags/preview", { action: "block", tags: others });
  });

  async function recount() {
    const reply = await count();
    if (reply) fill(touched, "This touches ", h("strong", counted(reply.documents, "document")), ".");
  }

  async function onsubmit(event) {
    event.preventDefault();
    go.disabled = true;
    try {
      const name = box ? box.input.value.trim() : undefined;
      const reply = await post("tags", { action, tags, to: name });
      dialog.close();
      tellDone(`${done} ${quoted(tags.filter((tag) => tag !== name))}${name ? ` ${action === "merge" ? "into" : "to"} “${name}”` : ""}.`, reply.event, afterwards);
      afterwards();
    } catch (error) {
      fill(problem, error.message);
    }
    go.disabled = false;
  }

  const dialog = h(
    "dialog", { "aria-label": `${verb} tags`, onclose: () => dialog.remove() },
    h("form", { onsubmit, onfocusout: () => box && tags.length > 1 && recount() },
      h("h2", `${verb} ${tags.length === 1 ? "a tag" : counted(tags.length, "tag")}`),
      h("p.tags", tags.map((tag) => chip(tag))),
      box && h("label", action === "merge" ? "Into" : "To", box),
      h("p.hint", effect), touched, problem,
      h("div.actions", go, h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"))),
  );
  document.body.append(dialog);
  dialog.showModal();
  box?.input?.select();
  await recount();
}

export async function tags(main, parameters, signal) {
  const [suggested, table, bulk, listed] = [h("section"), h("div"), h("div.bulk", { hidden: true }), h("section")];
  const chosen = new Map();
  const dismissed = new Set(JSON.parse(localStorage.getItem("swkeys-dismissed") ?? "[]"));
  const find = latest(() => get("tags", parameters));
  const refresh = () => Promise.all([showTags(), showSuggestions(), showLists()]);
  const change = (action, names, to) => confirmChange(action, names, to, () => (chosen.clear(), refresh()));

  function showBulk() {
    const names = [...chosen.keys()].sort((one, other) => chosen.get(other) - chosen.get(one));
    const button = (action) => h("button", { onclick: () => change(action, names, names[0]) }, ACTIONS[action].verb);
    const clear = h("button.quiet", { onclick: () => (chosen.clear(), showTags()) }, "Clear");
    fill(bulk, h("strong", `${names.length} selected`), [names.length > 1 ? "merge" : "rename", "block", "protect"].map(button), clear);
    bulk.hidden = !names.length;
  }

  async function showTags() {
    const found = await find();
    if (!found) return;
    const row = ({ tag, count, examples, is_protected }) => {
      const onchange = ({ target }) => (target.checked ? chosen.set(tag, count) : chosen.delete(tag), showBulk());
      const button = (action) =>
        h("button.quiet", { "aria-label": `${ACTIONS[action].verb} ${tag}`, onclick: () => change(action, [tag], tag) }, ACTIONS[action].verb);
      return h("li",
        h("label", h("input", { type: "checkbox", checked: chosen.has(tag), onchange }), h("bdi", tag), is_protected && h("small.badge", "protected")),
        h("a.count", { href: link("documents", { tag }), "aria-label": `${counted(count, "document")} with ${tag}` },
          h("span.gauge", { "--share": count / found.tags[0].count }), number(count)),
        h("p.examples", examples.map((example) => h("a", { href: linkTo(example), dir: "auto" }, example.title))),
        h("div.row-actions", button("rename"), button("block"), !is_protected && button("protect")));
    };
    if (found.tags.length) fill(table, h("ul.rows.facet-tags", { "aria-label": "Tags" }, found.tags.map(row)), paging("tags", parameters, found.has_more));
    else fill(table, state(parameters.q ? "No tag matches" : "No tags yet", parameters.q ? "Try fewer letters." : "Run swkeys backfill to tag the documents."));
    suggested.hidden = Boolean(parameters.q || parameters.page);
    showBulk();
  }

  async function showSuggestions() {
    const keyOf = ({ action, tag }) => `${document.getElementById("index").textContent}${location.search} ${action} ${tag}`;
    const all = (await get("suggestions")).filter((each) => !dismissed.has(keyOf(each)));
    const row = (each) => {
      const { action, tag, to, reason } = each;
      const dismiss = () => {
        localStorage.setItem("swkeys-dismissed", JSON.stringify([...dismissed.add(keyOf(each))]));
        showSuggestions();
      };
      return h("li",
        h("p", `${ACTIONS[action].verb} `, chip(tag), to && [" into ", chip(to)], " ", h("span.hint", `Why: ${reason}`)),
        h("div.row-actions",
          h("button", { onclick: () => change(action, to ? [to, tag] : [tag], to) }, `${ACTIONS[action].verb}…`),
          h("button.quiet", { "aria-label": `Dismiss the suggestion for ${tag}`, onclick: dismiss }, "Dismiss")));
    };
    fill(suggested, all.length > 0 && [h("h2.heading", "Suggestions"), h("ul.rows.suggested", all.slice(0, SUGGESTIONS_SHOWN).map(row)), h("h2.heading", "All tags")]);
  }

  async function showLists() {
    const lists = await get("lists");
    const item = (list, entry, to) => {
      const onclick = async () => {
        tellDone(`Took “${entry}” off the list.`, (await post("lists/remove", { list, entry })).event, refresh);
        refresh();
      };
      return h("li.tag.editable", h("bdi", entry), to && [" → ", h("bdi", to)], h("button", { "aria-label": `Take ${entry} off the list`, onclick }, "×"));
    };
    const parts = Object.entries(LISTS).map(([list, heading]) => {
      const typed = (parameters.q ?? "").toLowerCase();
      const entries = Object.entries(lists[list]).filter((pair) => pair.join(" ").toLowerCase().includes(typed));
      const rest = entries.length > ENTRIES_SHOWN && h("li.hint", `and ${number(entries.length - ENTRIES_SHOWN)} more, which a search finds`);
      return entries.length > 0 && [h("h2.heading", heading), h("ul.tags", entries.slice(0, ENTRIES_SHOWN).map((pair) => item(list, ...pair)), rest)];
    });
    const none = [h("h2.heading", "Your lists"), h("p.hint", "The tags that you rename, merge, block or protect are listed here, where you can take that back.")];
    fill(listed, parts.some(Boolean) ? parts : !parameters.q && none);
  }

  addEventListener("written", refresh, { signal });
  await refresh();
  const box = searchBox("Find tags", "tags", parameters, () => (showTags(), showLists()));
  fill(main, h("h1.unseen", "Tags"), h("div.finding", box), h("div.managing", h("div", suggested, table), listed), bulk);
}
