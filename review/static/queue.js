// The queue: one document at a time, saved in the background so that the next appears at once.
import { tagBox } from "./completion.js";
import { counted, fill, h, linkTo, state } from "./dom.js";
import { reading } from "./reading.js";
import { get, post, tell } from "./server.js";

const KEPT_READY = 4;
const DIGITS = "1234567890";
// These outlive a visit to another section, and so does a half-done review.
const waiting = [];
const saved = [];
const seen = new Set();
let fetching = null;

const placeOf = ({ id, routing, index }) => ({ id, routing, index });

function fetchMore() {
  fetching ??= get("queue", { size: KEPT_READY })
    .then((documents) => {
      for (const shown of documents) {
        const key = JSON.stringify(placeOf(shown));
        if (!seen.has(key)) waiting.push({ shown, removed: new Set(), added: [] });
        seen.add(key);
      }
    })
    .finally(() => (fetching = null));
  return fetching;
}

// Their tags may be out of date after a change to the lists or the corrections.
addEventListener("changed", () => {
  const isBegun = (review) => review.removed.size || review.added.length;
  for (const review of waiting.filter((each) => !isBegun(each))) seen.delete(JSON.stringify(placeOf(review.shown)));
  waiting.splice(0, Infinity, ...waiting.filter(isBegun));
});

export async function queue(main, parameters, signal) {
  let review, box, draw;

  async function next() {
    review = null;
    if (!waiting.length) await fetchMore();
    if (signal.aborted) return;
    review = waiting[0];
    if (review) show();
    else showEnd();
    if (review && waiting.length < KEPT_READY) fetchMore();
  }

  function showEnd() {
    const again = h("button", { onclick: () => (seen.clear(), next()) }, "Show the skipped documents");
    fill(main, state("The queue is empty", "Every document has been reviewed or skipped.", again));
  }

  function show() {
    const { shown, removed, added } = review;
    const list = h("ul.verdicts", { "aria-label": "Its tags" });
    const row = (text, at) =>
      h("li", h(
        `button${added.includes(text) ? ".added" : ""}`,
        { "aria-pressed": removed.has(text), "aria-label": `Remove ${text}`, onclick: (event) => toggle(at, event) },
        h("kbd", DIGITS[at] ?? ""), h("bdi", text), shown.tags[at]?.is_inherited && h("small", "from its parent"), h("span.sign", { "aria-hidden": true }),
      ));
    draw = () => fill(list, tagsOf(review).map(row), !tagsOf(review).length && h("li.hint", "It has no tags yet."));
    draw();
    box = tagBox("Add a tag", add);
    const key = (name) => h("kbd", { "aria-hidden": true }, name);
    const panel = h(
      "section.deciding", { "aria-label": "Your decision" },
      h("h2", "Are these the right tags?"),
      h("p.hint", "Strike out wrong ones, and add missing ones."),
      list,
      h("div.adding", key("A"), box),
      h("div.actions",
        h("button.primary", { onclick: save }, "Save and next", key("↵")),
        h("button", { onclick: skip }, "Skip", key("S")),
        h("button", { onclick: back, disabled: !saved.length }, "Undo", key("U"))),
      saved.length > 0 && h("p.hint", `You have reviewed ${counted(saved.length, "document")}. `, saved.length >= 10 && h("a", { href: "#learning" }, "Learn from them")),
    );
    fill(main, h("h1.unseen", "Queue"), h("div.desk", reading(shown), panel));
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }

  const tagsOf = ({ shown, added }) => [...shown.tags.map((tag) => tag.text), ...added];

  function toggle(at, event) {
    const tag = tagsOf(review)[at];
    if (tag === undefined) return;
    if (review.added.includes(tag)) review.added.splice(review.added.indexOf(tag), 1);
    else if (!review.removed.delete(tag)) review.removed.add(tag);
    draw();
    // After a click, Enter must save. Someone who came by Tab keeps their place.
    (event?.detail === 0 ? (main.querySelectorAll(".verdicts button")[at] ?? main) : main).focus({ preventScroll: true });
  }

  function add(tag) {
    const same = tagsOf(review).find((other) => other.toLowerCase() === tag.toLowerCase());
    if (same) review.removed.delete(same);
    else review.added.push(tag);
    draw();
  }

  function leave() {
    if (waiting.includes(review)) waiting.splice(waiting.indexOf(review), 1);
    seen.add(JSON.stringify(placeOf(review.shown)));
    return review;
  }

  function save() {
    if (!review) return;
    if (box.input.value.trim()) add(box.input.value.trim());
    const done = leave();
    const { shown, removed, added } = done;
    const keep = shown.tags.map((tag) => tag.text).filter((tag) => !removed.has(tag));
    const decision = { ...placeOf(shown), revision: shown.revision, drawn: shown.drawn, add: added, remove: [...removed], keep, confirm: true };
    saved.push(done);
    done.reply = post("decisions", decision).then(
      (reply) => (reply.note && tell(reply.note, { isFailure: true }), reply),
      (error) => failed(done, error),
    );
    next();
  }

  function failed(done, error) {
    if (saved.includes(done)) saved.splice(saved.indexOf(done), 1);
    const hasChanged = [404, 409].includes(error.status);
    const action = () => (hasChanged ? (location.hash = linkTo(done.shown)) : reopen(done));
    tell(`Document ${done.shown.id} was not saved. ${error.message}`, { isFailure: true, label: "Open it", action });
  }

  function reopen(done) {
    waiting.unshift(done);
    if (location.hash === "#queue") dispatchEvent(new Event("hashchange"));
    else location.hash = "#queue";
  }

  function skip() {
    if (!review) return;
    leave();
    next();
  }

  async function back() {
    const done = saved.pop();
    const reply = await done?.reply;
    if (reply?.event) await post("undo", { event: reply.event });
    // Someone who has gone on to another section stays there.
    if (reply && signal.aborted) waiting.unshift(done);
    else if (reply) reopen(done);
  }

  function onkeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.repeat) return;
    const isTyping = event.target.matches("input");
    if (isTyping && event.target !== box?.input) return;
    // By the key's place, since on some keyboards the digits need Shift.
    const digit = DIGITS.indexOf(event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1] ?? "none");
    const letter = isTyping ? "" : event.key.toLowerCase();
    if (letter === "u") back();
    else if (!review) return;
    else if (event.key === "Enter" && !event.target.matches("a, button")) save();
    else if (event.key === "Escape" && isTyping) main.focus({ preventScroll: true });
    else if (digit >= 0 && !isTyping) toggle(digit);
    else if (letter === "a") box.input.focus();
    else if (letter === "s") skip();
    else return;
    event.preventDefault();
  }

  addEventListener("keydown", onkeydown, { signal });
  await next();
}
