// The mentions that the curator has picked. They stay picked from view to view.
import { h } from "../dom.js";

export const pickBoxes = () => [...document.querySelectorAll("main input.pick")];

export class Picks {
  #mentions = new Map();

  constructor(changed) {
    this.changed = changed;
  }

  get size() {
    return this.#mentions.size;
  }

  get mentions() {
    return [...this.#mentions.values()];
  }

  has(id) {
    return this.#mentions.has(id);
  }

  clear() {
    this.#set(this.mentions, false);
  }

  /** Fetches them again, which drops those that have been forgotten. */
  async update(source) {
    const ids = [...this.#mentions.keys()];
    const current = new Map((await source.excerpts(ids)).map((mention) => [mention.id, mention]));
    for (const id of ids.filter((id) => this.has(id))) {
      if (current.has(id)) this.#mentions.set(id, current.get(id));
      else this.#mentions.delete(id);
    }
    this.changed();
  }

  box(mention) {
    return h("input.pick", {
      type: "checkbox",
      value: mention.id,
      checked: this.has(mention.id),
      "data-key": `mention ${mention.id}`,
      onchange: (event) => this.#set([mention], event.target.checked),
      onkeydown: step,
    });
  }

  allButton(mentions) {
    return (
      mentions.length > 1 && h("button", { onclick: () => this.#set(mentions, true) }, `Pick these ${mentions.length}`)
    );
  }

  #set(mentions, picked) {
    for (const mention of mentions) {
      if (picked) this.#mentions.set(mention.id, mention);
      else this.#mentions.delete(mention.id);
    }
    for (const box of pickBoxes()) box.checked = this.has(box.value);
    this.changed();
  }
}

function step(event) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by) return;
  event.preventDefault();
  const boxes = pickBoxes();
  boxes[boxes.indexOf(event.target) + by]?.focus();
}
