// Finding any document, and correcting its tags one at a time.
import { tagBox } from "./completion.js";
import { counted, fill, h, latest, link, linkTo, paging, searchBox, state } from "./dom.js";
import { marked, reading } from "./reading.js";
import { get, post, tell, tellDone } from "./server.js";

const PAGE_SIZE = 20;
const MOST_COUNTED = 10000;

/** Returns a document's tags, each of which can be removed, with a box for adding one. */
function editor(shown) {
  const place = { id: shown.id, routing: shown.routing, index: shown.index };
  const list = h("ul.tags", { "aria-label": "Tags" });
  const box = tagBox("Add a tag", (tag) => decide({ add: [tag] }, `Added “${tag}”.`));
  const reload = async () => draw(await get("document", place));
  let saving = Promise.resolve();

  // One at a time, so that the replies come in the order of the clicks.
  function decide(change, message) {
    const sent = saving.then(() => post("decisions", { ...place, ...change }));
    saving = sent.catch(() => {});
    return sent.then(
      (reply) => {
        draw(reply.document);
        tellDone(message, reply.event, reload);
        if (reply.note) tell(reply.note, { isFailure: true });
      },
      (error) => {
        draw(shown);
        throw error;
      },
    );
  }

  function draw(latest) {
    shown = latest;
    const hadFocus = list.contains(document.activeElement);
    const held = ({ text, weight, reason, is_inherited }) => {
      const onclick = () => (item.classList.add("removed"), decide({ remove: [text] }, `Removed “${text}”.`));
      const item = h(
        `li.tag.editable${reason ? ".decided" : ""}`, { "--share": weight, title: reason },
        h("bdi", text), reason && h("span.unseen", reason), is_inherited && h("small", "from its parent"),
        h("button", { "aria-label": `Remove ${text}`, onclick }, "×"),
      );
      return item;
    };
    const removed = (text) =>
      h("li.tag.editable.removed", { title: "Removed in review." }, h("bdi", text),
        h("button", { "aria-label": `Put back ${text}`, onclick: () => decide({ add: [text] }, `Put back “${text}”.`) }, "↺"));
    fill(list, shown.tags.map(held), shown.removed.map(removed));
    if (hadFocus) list.querySelector("button")?.focus();
  }

  draw(shown);
  return h("div.editor", list, box);
}

export async function documents(main, parameters) {
  const [total, results] = [h("p.count", { role: "status" }), h("div")];
  const find = latest(() => get("documents", parameters));

  async function search() {
    const found = await find();
    if (!found) return;
    const words = (parameters.q ?? "").split(/\s+/).filter(Boolean);
    const hit = (shown) =>
      h("li.hit",
        h("h2", h("a", { href: linkTo(shown), dir: "auto" }, shown.title ? marked(shown.title, words) : `Document ${shown.id}`)),
        h("p.snippet", { dir: "auto" }, marked(shown.text, words)),
        editor(shown));
    fill(total, `${found.total === MOST_COUNTED ? "Over " : ""}${counted(found.total, "document")}`);
    const hasMore = found.total > PAGE_SIZE * (parameters.page ?? 1);
    if (found.documents.length) fill(results, h("ol.hits", found.documents.map(hit)), paging("documents", parameters, hasMore));
    else fill(results, state("No document matches", "Try fewer words, or a document's id."));
  }

  await search();
  const chosen = parameters.tag && h("a.chip", { href: link("documents", { q: parameters.q }), "aria-label": `Stop filtering by ${parameters.tag}` }, parameters.tag);
  fill(main, h("h1.unseen", "Documents"), h("div.finding", searchBox("Find by words or id", "documents", parameters, search), chosen, total), results);
}

export async function oneDocument(main, parameters) {
  const shown = await get("document", parameters);
  const panel = h("section.deciding", h("h2", "Its tags"), h("p.hint", "Each change is saved at once."), editor(shown));
  fill(main, h("h1.unseen", "Document"), h("div.desk", reading(shown), panel));
}
