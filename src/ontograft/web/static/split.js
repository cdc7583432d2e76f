// Splits a type: shows its parts by sense, trigger or participant, and makes a proposal of the chosen ones.
import { counted, h, number, setChildren, sum } from "../dom.js";
import { brief, sentence } from "../pieces.js";
import { choice, decisionDialog, field } from "./dialog.js";

const WAYS = { sense: "Sense", trigger: "Trigger", participant: "Participant" };

export function splitForm(app, { id, name, size }) {
  const list = h("ul.mentions.parts", { "aria-label": "Parts" });
  const tally = h("p.quiet", { role: "status" });
  const title = h("input", { dir: "auto", placeholder: "Optional. Otherwise it is named after its triggers." });
  let way;
  let parts = [];
  const chosen = () => parts.filter((_, index) => list.querySelectorAll("input")[index].checked);
  const count = () =>
    setChildren(
      tally,
      parts.length > 0 &&
        `${number(sum(chosen(), (part) => part.size))} of ${counted(size, "mention")} go to the new type.`,
    );

  async function load(by) {
    way = by;
    show([], "Looking…");
    const found = await app.source.parts(id, by).catch((error) => error);
    if (by !== way) return;
    if (found instanceof Error) show([], found.message);
    else show(found);
  }

  function show(found, instead) {
    parts = found;
    const item = ({ label, size, examples, suggested }) =>
      h(
        "li",
        choice(
          { type: "checkbox", checked: suggested, onchange: count },
          h("b", label),
          h("span.hint", counted(size, "mention")),
        ),
        examples.map(brief).map(sentence),
      );
    setChildren(list, instead ? h("li.quiet", instead) : parts.map(item));
    count();
  }

  function untick() {
    for (const box of list.querySelectorAll("input")) box.checked = false;
    count();
  }

  const ways = Object.entries(WAYS).map(([by, label]) =>
    choice({ type: "radio", name: "by", checked: by === "sense", onchange: () => load(by) }, label),
  );
  decisionDialog(app, {
    title: `Split ${name}`,
    lead: "The parts that you tick become a new proposal.",
    size: "broad",
    body: [
      h("div.row.ways", { role: "radiogroup", "aria-label": "Split by" }, h("b", "By"), ways),
      list,
      h("div.row.tally", tally, h("button.plain", { type: "button", onclick: untick }, "Untick all")),
      field("Name of the new type", title),
    ],
    confirm: "Split",
    action() {
      if (!chosen().length) throw new Error("Tick the parts that are to leave.");
      return {
        action: "split",
        id,
        by: way,
        parts: chosen().map((part) => part.key),
        name: title.value.trim() || null,
      };
    },
  });
  load("sense");
}
