// The tree beside every view. Only the rows in sight are in the document, so its size does not matter.
import { counted, h, number, setChildren } from "./dom.js";
import { howMany, isNew, matching } from "./model.js";

const ROW_HEIGHT = 28;
const SPARE_ROWS = 10;
// A larger tree starts with only those branches open that have grown.
const OPEN_UP_TO = 150;

export class Tree {
  #chosenOpen = new Map();
  #lines = [];
  #elements = new Map();
  #selected = null;
  #clicked = null;

  constructor(app) {
    this.app = app;
    this.filter = h("input", {
      type: "search",
      placeholder: "Filter types",
      "aria-label": "Filter types",
      oninput: () => this.#layOut(),
      onkeydown: (event) => this.#leaveFilter(event),
    });
    this.canvas = h("div.rows", { role: "none" });
    this.list = h(
      "div.tree",
      {
        role: "tree",
        tabindex: 0,
        "aria-label": "Types",
        onscroll: () => this.#draw(),
        onkeydown: (event) => this.#press(event),
      },
      this.canvas,
    );
    this.footer = h("p.legend");
    const onkeydown = (event) => event.key === "Escape" && this.#clearFilter();
    this.element = h("aside.sidebar", { "aria-label": "The tree", onkeydown }, this.filter, this.list, this.footer);
    new ResizeObserver(() => this.#draw()).observe(this.list);
  }

  show(model, selected) {
    const moved =
      selected !== this.#selected || model.rows.get(selected)?.parent !== this.model?.rows.get(selected)?.parent;
    if (model !== this.model) {
      this.model = model;
      this.grown = this.#above(model.overview.types.filter(isNew)).add(model.root.id);
    }
    this.#selected = selected;
    if (moved) for (const row of model.ancestors(selected)) this.#chosenOpen.set(row.id, true);
    this.#layOut();
    // A row that was clicked must stay under the pointer.
    if (moved && selected !== this.#clicked) this.#reveal();
    this.#clicked = null;
  }

  #above(rows) {
    const ids = new Set();
    for (const row of rows) {
      for (let id = row.parent; id != null && !ids.has(id); id = this.model.rows.get(id).parent) ids.add(id);
    }
    return ids;
  }

  #layOut() {
    const { types } = this.model.overview;
    const words = this.filter.value.trim();
    const matches = words ? matching(types, words).all : types;
    const shown = words ? new Set([...matches.map((row) => row.id), ...this.#above(matches)]) : null;
    const isOpen = (id) => shown || (this.#chosenOpen.get(id) ?? (types.length <= OPEN_UP_TO || this.grown.has(id)));
    this.bestMatch = matches[0];
    this.#lines = [];
    const waiting = matches.length ? [{ row: this.model.root, level: 1, place: 1, siblings: 1 }] : [];
    while (waiting.length) {
      const line = waiting.pop();
      const children = this.model.children.get(line.row.id).filter((row) => !shown || shown.has(row.id));
      line.open = children.length ? Boolean(isOpen(line.row.id)) : null;
      this.#lines.push(line);
      for (let place = line.open ? children.length : 0; place > 0; place--) {
        waiting.push({ row: children[place - 1], level: line.level + 1, place, siblings: children.length });
      }
    }
    this.canvas.style.height = `${this.#lines.length * ROW_HEIGHT}px`;
    const key = [h("span.key.proposed", "proposed"), h("span.key.accepted", "accepted")];
    setChildren(this.footer, h("span", counted(matches.length, "type")), key);
    this.#elements.clear();
    this.canvas.replaceChildren();
    this.#draw();
  }

  /** Rows that stay in sight keep their elements, so that scrolling does not end a drag. */
  #draw() {
    const first = Math.max(0, Math.floor(this.list.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const last = first + Math.ceil(this.list.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    const current = this.#current();
    const wanted = [...this.#lines.keys()].filter((index) => (index >= first && index <= last) || index === current);
    for (const [index, element] of this.#elements) {
      if (wanted.includes(index)) continue;
      element.remove();
      this.#elements.delete(index);
    }
    let next = null;
    for (const index of wanted.reverse()) {
      if (!this.#elements.has(index)) this.#elements.set(index, this.canvas.insertBefore(this.#item(index), next));
      next = this.#elements.get(index);
    }
    if (current < 0) this.list.removeAttribute("aria-activedescendant");
    else this.list.setAttribute("aria-activedescendant", `line-${current}`);
  }

  #item(index) {
    const { row, level, place, siblings, open } = this.#lines[index];
    const size = open === false ? row.total : row.size;
    const toggle = (event) => {
      event.stopPropagation();
      this.#setOpen(row.id, !open);
    };
    return h(
      `div.line.${row.standing}`,
      {
        id: `line-${index}`,
        role: "treeitem",
        "data-type": row.id,
        "aria-label": `${row.name}, ${howMany(size)}, ${row.standing}`,
        "aria-level": level,
        "aria-posinset": place,
        "aria-setsize": siblings,
        "aria-expanded": open,
        "aria-selected": row.id === this.#selected,
        draggable: this.draggable && level > 1 ? "true" : null,
        style: { top: `${index * ROW_HEIGHT}px`, "--level": Math.min(level - 1, 10) },
        onclick: () => this.app.select((this.#clicked = row.id)),
      },
      h("span.twist", { onclick: open === null ? null : toggle }),
      h("bdi.name", { title: row.name }, row.name),
      h("span.size", size > 0 && number(size)),
    );
  }

  #current() {
    return this.#lines.findIndex((line) => line.row.id === this.#selected);
  }

  #setOpen(id, open) {
    this.#chosenOpen.set(id, open);
    this.#layOut();
  }

  #reveal() {
    const top = this.#current() * ROW_HEIGHT;
    if (top < 0) return;
    const margin = this.list.clientHeight / 4;
    const least = top + ROW_HEIGHT + margin - this.list.clientHeight;
    this.list.scrollTop = Math.max(least, Math.min(this.list.scrollTop, top - margin));
    this.#draw();
  }

  #step(id) {
    if (id == null) return;
    this.show(this.model, id);
    this.app.select(id, { replace: true });
  }

  #press(event) {
    const index = this.#current();
    const line = this.#lines[index];
    const page = Math.floor(this.list.clientHeight / ROW_HEIGHT);
    const go = (to) => this.#step(this.#lines[Math.max(0, Math.min(this.#lines.length - 1, to))]?.row.id);
    const act = {
      ArrowDown: () => go(index + 1),
      ArrowUp: () => go(index - 1),
      PageDown: () => go(index + page),
      PageUp: () => go(index - page),
      Home: () => go(0),
      End: () => go(Infinity),
      ArrowRight: () => (line?.open === false ? this.#setOpen(line.row.id, true) : line?.open && go(index + 1)),
      ArrowLeft: () => (line?.open ? this.#setOpen(line.row.id, false) : this.#step(line?.row.parent)),
      Enter: () => this.app.main.focus(),
    }[event.key];
    if (!act || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    act();
  }

  #clearFilter() {
    this.filter.value = "";
    this.#layOut();
    this.#reveal();
  }

  #leaveFilter(event) {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    this.#step(this.bestMatch?.id);
    this.list.focus();
  }
}
