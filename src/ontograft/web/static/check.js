// A spot check: yes or no for each of some mentions, drawn at random. Other reviewers' verdicts are never shown.
import { h, setChildren } from "../dom.js";
import { noun } from "../model.js";
import { sentence } from "../pieces.js";
import { keyButton } from "./buttons.js";
import { decisionDialog } from "./dialog.js";

export async function spotCheck(app, { id, name, definition }) {
  let drawn = [];
  const verdicts = new Map();
  const judged = (verdict) => [...verdicts.keys()].filter((mention) => verdicts.get(mention) === verdict);
  const progress = h("div.pips", { "aria-hidden": true });
  const shown = h("div.drawn", { role: "status" }, h("span.quiet", "Drawing…"));

  function show() {
    const next = drawn[verdicts.size];
    const tone = (mention) => ({ true: "accepted", false: "rejected" })[verdicts.get(mention.id)] ?? "";
    setChildren(
      progress,
      drawn.map((mention) => h(`span.${tone(mention)}`)),
    );
    setChildren(
      shown,
      next
        ? [h("span.quiet", `${verdicts.size + 1} of ${drawn.length}`), sentence(next)]
        : [
            h("b", `${judged(true).length} of ${verdicts.size} are right.`),
            h("span.quiet", "Save the check to get the precision, with its interval."),
          ],
    );
  }

  function answer(verdict) {
    if (!drawn.length) return;
    if (verdict === null) verdicts.delete(drawn[verdicts.size - 1]?.id);
    else if (verdicts.size < drawn.length) verdicts.set(drawn[verdicts.size].id, verdict);
    show();
  }

  /** Drops what has been forgotten, or given another type. */
  async function update() {
    const current = await app.source.excerpts(drawn.map((mention) => mention.id));
    drawn = current.filter((mention) => mention.type === id);
    for (const key of verdicts.keys()) if (!drawn.some((mention) => mention.id === key)) verdicts.delete(key);
    show();
  }

  const answers = { y: ["Yes", true], n: ["No", false], k: ["Back", null] };
  const buttons = Object.entries(answers).map(([key, [label, verdict]]) =>
    keyButton(label, key, { onclick: () => answer(verdict) }),
  );
  const onkeydown = (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey) return;
    if (event.key in answers) answer(answers[event.key][1]);
  };
  decisionDialog(app, {
    title: `Is this a ${noun()} of ${name}?`,
    lead: definition,
    body: h(
      "div.quiz",
      { tabindex: 0, role: "group", "aria-label": "Press y for yes, n for no, and Enter to save", onkeydown },
      progress,
      shown,
      h("div.row", buttons),
    ),
    confirm: "Save the check",
    previewed: false,
    update,
    action() {
      if (!verdicts.size) throw new Error(`Answer for one ${noun()} at least.`);
      return { action: "check", id, yes: judged(true), no: judged(false) };
    },
  });
  try {
    drawn = await app.source.draw(id);
    show();
  } catch (error) {
    setChildren(shown, error.message);
  }
}
