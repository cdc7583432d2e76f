// Chooses a type by typing part of its name. Nothing is chosen until the curator types, clicks or presses an arrow.
import { h, setChildren } from "../dom.js";
import { isLive, isNew, matching } from "../model.js";
import { field } from "./dialog.js";

const LISTED = 50;

export class TypePicker {
  /** `likely` maps ids to why they are. `none` labels the choice of no type, if there is one. */
  constructor(model, label, { likely = new Map(), allowed = () => true, none, initial }) {
    this.model = model;
    this.likely = likely;
    const first = [...likely.keys()].map((id) => model.rows.get(id)).filter(Boolean);
    const rows = [...new Set([...first, ...model.overview.types])].filter((row) => isLive(row) && allowed(row));
    this.rows = rows;
    if (none) rows.splice(likely.has(null) ? 0 : first.length, 0, { id: null, name: none });
    this.input = h("input", {
      role: "combobox",
      autocomplete: "off",
      placeholder: "Type to filter",
      "aria-expanded": true,
      "aria-controls": "options",
      "aria-autocomplete": "list",
      oninput: () => this.#filter(),
      onkeydown: (event) => this.#press(event),
    });
    this.list = h("ul.options", { id: "options", role: "listbox", tabindex: -1, "aria-label": label });
    this.element = h("div", field(label, this.input), this.list);
    this.#filter();
    if (initial != null) this.#choose(this.listed.findIndex((row) => row.id === initial));
  }

  get value() {
    if (this.index < 0) throw new Error("Choose a type from the list: type its name, or use the arrow keys.");
    return this.listed[this.index].id;
  }

  #filter() {
    const words = this.input.value.trim();
    const { exact, all } = words ? matching(this.rows, words) : { exact: [], all: this.rows };
    this.listed = all.slice(0, LISTED);
    setChildren(
      this.list,
      this.listed.map((row, index) => this.#option(row, index)),
    );
    this.#choose(words && (exact.length || all.length) === 1 ? 0 : -1);
  }

  #option(row, index) {
    const onclick = () => {
      this.#choose(index);
      this.input.focus();
    };
    return h(
      `li.${isNew(row) ? row.standing : ""}`,
      { id: `option-${index}`, role: "option", onclick, ondblclick: () => this.input.form.requestSubmit() },
      h("bdi", row.name),
      h(
        "span.place",
        this.model
          .ancestors(row.id)
          .slice(-2)
          .map((above) => above.name)
          .join(" › "),
      ),
      h("span.why", this.likely.get(row.id)),
    );
  }

  #choose(index) {
    this.index = index;
    for (const [place, option] of [...this.list.children].entries())
      option.setAttribute("aria-selected", place === index);
    this.input.setAttribute("aria-activedescendant", index >= 0 ? `option-${index}` : "");
    this.list.children[index]?.scrollIntoView({ block: "nearest" });
    this.list.dispatchEvent(new Event("change", { bubbles: true }));
  }

  #press(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by || !this.listed.length) return;
    event.preventDefault();
    this.#choose(((this.index < 0 && by < 0 ? 0 : this.index) + by + this.listed.length) % this.listed.length);
  }
}
