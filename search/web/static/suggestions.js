// Keyword suggestions under the search box, as an ARIA combobox.
const TYPING_PAUSE_MS = 80;
const LONGEST_FRAGMENT = 100;
const FILTERS = ["index", "keyword", "match", "exclude", "topic", "broader", "filter"];

export function suggestKeywords(box, list, choose) {
  let asking = null;
  let timer = null;
  let active = -1;

  function activate(position) {
    active = position;
    [...list.children].forEach((option, i) => option.setAttribute("aria-selected", i === active));
    if (active < 0) box.removeAttribute("aria-activedescendant");
    else box.setAttribute("aria-activedescendant", list.children[active].id);
  }

  function offer(keywords) {
    list.replaceChildren(...keywords.map(optionFor));
    list.hidden = !keywords.length;
    box.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function optionFor({ value, count }, position) {
    const option = document.createElement("li");
    option.id = `suggestion-${position}`;
    option.setAttribute("role", "option");
    option.append(
      Object.assign(document.createElement("bdi"), { textContent: value }),
      Object.assign(document.createElement("span"), { textContent: count.toLocaleString("en"), className: "count" }),
    );
    option.addEventListener("click", () => {
      close();
      choose(value);
    });
    return option;
  }

  function close() {
    clearTimeout(timer);
    asking?.abort();
    offer([]);
  }

  async function ask() {
    const q = box.value.trim();
    if (!q || q.length > LONGEST_FRAGMENT) return close();
    asking?.abort();
    const { signal } = (asking = new AbortController());
    const filters = [...new FormData(box.form)].filter(([name]) => FILTERS.includes(name));
    try {
      const response = await fetch(`api/suggest?${new URLSearchParams([...filters, ["q", q]])}`, { signal });
      offer(response.ok ? await response.json() : []);
    } catch {
      if (!signal.aborted) offer([]);
    }
  }

  box.setAttribute("role", "combobox");
  box.setAttribute("aria-autocomplete", "list");
  box.setAttribute("aria-controls", list.id);
  close();

  box.addEventListener("input", () => {
    clearTimeout(timer);
    activate(-1);
    timer = setTimeout(ask, TYPING_PAUSE_MS);
  });
  box.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const stops = list.children.length + 1;
    if (event.key === "ArrowDown") activate(((active + 2) % stops) - 1);
    else if (event.key === "ArrowUp") activate(((active + stops) % stops) - 1);
    else if (event.key === "Escape") close();
    else if (event.key === "Enter" && active >= 0) list.children[active].click();
    else return;
    event.preventDefault();
  });
  box.addEventListener("blur", close);
  box.form.addEventListener("submit", close);
  // Keeps the focus in the box, whose blur would close the list before the click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
}
