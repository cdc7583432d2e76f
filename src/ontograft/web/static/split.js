// Splits a type: shows its parts by sense, trigger or word, and makes a proposal of the chosen ones.
import { h, setChildren } from "../dom.js";
import { hasRecords, howMany, noun } from "../model.js";
import { brief, sentence } from "../pieces.js";
import { choice, decisionDialog, field } from "./dialog.js";

const TYPING_PAUSE_MS = 400;

export function splitForm(app, { id, name }) {
  const ways = hasRecords()
    ? { sense: "Sense", word: "Word" }
    : { sense: "Sense", trigger: "Trigger", participant: "Participant" };
  // Firefox would make the list a stop of the Tab key, since it scrolls.
  const list = h("ul.mentions.parts", { "aria-label": "Parts", tabindex: -1 });
  const title = h("input", { dir: "auto", placeholder: `Optional. Otherwise it is named after its ${noun()}s.` });
  const typedWords = h("input", {
    hidden: true,
    placeholder: "Or type other words",
    "aria-label": "Other words",
    oninput() {
      clearTimeout(timer);
      tick([]);
      timer = setTimeout(load, TYPING_PAUSE_MS);
    },
  });
  let [way, parts, ticked, timer, loading] = ["sense", [], new Set()];

  async function load() {
    const request = (loading = app.source.parts(id, way, typedWords.value));
    const result = await request.catch((error) => error);
    if (request !== loading) return;
    if (result instanceof Error) show([], result.message);
    else show(result, !result.length && `No ${noun()} of this type has that word.`);
  }

  function show(offered, instead) {
    // A colleague's decision draws the parts again. Without the focus in the form, Enter would do nothing.
    const focused = parts[[...list.querySelectorAll("input")].indexOf(document.activeElement)];
    parts = offered;
    const item = ({ key, label, size, examples, suggested }) => {
      const onchange = (event) => ticked[event.target.checked ? "add" : "delete"](key);
      const hint = h("span.hint", howMany(size), suggested && ", suggested");
      return h("li", choice({ type: "checkbox", onchange }, h("b", label), hint), examples.map(brief).map(sentence));
    };
    setChildren(list, instead ? h("li.quiet", instead) : parts.map(item));
    if (focused) (list.querySelectorAll("input")[parts.findIndex(({ key }) => key === focused.key)] ?? title).focus();
    tick(parts.filter((part) => ticked.has(part.key)));
  }

  function tick(chosen) {
    ticked = new Set(chosen.map((part) => part.key));
    list.querySelectorAll("input").forEach((box, index) => (box.checked = ticked.has(parts[index].key)));
    list.dispatchEvent(new Event("change", { bubbles: true }));
  }

  function turnTo(by) {
    way = by;
    Object.assign(typedWords, { hidden: by === "sense" || by === "trigger", value: "" });
    show([], "Looking…");
    load();
  }

  const radios = Object.entries(ways).map(([by, label]) =>
    choice({ type: "radio", name: "by", checked: by === way, onchange: () => turnTo(by) }, label),
  );
  const tickButton = (label, test) =>
    h("button.plain", { type: "button", onclick: () => tick(parts.filter(test)) }, label);
  decisionDialog(app, {
    title: `Split ${name}`,
    lead: "The parts that you tick become a new proposal.",
    size: "broad",
    body: [
      h(
        "div.row.tally",
        h("div.row.ways", { role: "radiogroup", "aria-label": "Split by" }, h("b", "By"), radios),
        h(
          "div.row",
          tickButton("Tick the suggested", (part) => part.suggested),
          tickButton("Untick all", () => false),
        ),
      ),
      typedWords,
      list,
      field("Name of the new type", title),
    ],
    confirm: "Split",
    update: load,
    action() {
      if (!ticked.size) throw new Error("Tick the parts that are to leave.");
      return { action: "split", id, by: way, parts: [...ticked], name: title.value.trim() || null };
    },
  });
  turnTo(way);
}
