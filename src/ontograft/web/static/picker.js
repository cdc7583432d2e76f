// Chooses a type by typing part of its name. The likely ones come first, so Enter alone often does.
import { h, setChildren } from "../dom.js";
import { isLive, isNew } from "../model.js";
import { field } from "./dialog.js";

const LISTED = 50;

export class TypePicker {
  /** `likely` maps ids to why they are. `none` labels the choice of no type, if there is one. */
  constructor(model, label, { likely = new Map(), allowed = () => true, none }) {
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
  }

  get value() {
    if (!this.found.length) throw new Error("No type matches. Choose one from the list.");
    return this.found[this.index].id;
  }

  #filter() {
    const words = this.input.value.trim().toLowerCase();
    const fit = ({ id, name }) => {
      const [own, key] = [name.toLowerCase(), id?.toLowerCase() ?? ""];
      return [
        !words || own === words || key === words,
        own.startsWith(words),
        own.includes(words),
        key.includes(words),
      ].indexOf(true);
    };
    const fits = this.rows.map((row) => [fit(row), row]).filter(([rank]) => rank >= 0);
    this.found = fits
      .sort(([one], [other]) => one - other)
      .slice(0, LISTED)
      .map(([, row]) => row);
    setChildren(
      this.list,
      this.found.map((row, index) => this.#option(row, index)),
    );
    this.#choose(0);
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
    this.input.setAttribute("aria-activedescendant", this.found.length ? `option-${index}` : "");
    this.list.children[index]?.scrollIntoView({ block: "nearest" });
    this.list.dispatchEvent(new Event("change", { bubbles: true }));
  }

  #press(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by || !this.found.length) return;
    event.preventDefault();
    this.#choose((this.index + by + this.found.length) % this.found.length);
  }
}
