// A spot check: yes or no for each of some mentions, drawn at random.
import { h, setChildren } from "../dom.js";
import { sentence } from "../pieces.js";
import { keyButton } from "./buttons.js";
import { decisionDialog } from "./dialog.js";

export async function spotCheck(app, { id, name, definition }) {
  let drawn = [];
  const verdicts = [];
  const judged = (verdict) => drawn.filter((_, index) => verdicts[index] === verdict).map((mention) => mention.id);
  const progress = h("div.pips", { "aria-hidden": true });
  const shown = h("div.drawn", { role: "status" }, h("span.quiet", "Drawing…"));

  function show() {
    const [yes, next] = [judged(true).length, drawn[verdicts.length]];
    const tone = (index) => ({ true: "accepted", false: "rejected" })[verdicts[index]] ?? "";
    setChildren(
      progress,
      drawn.map((_, index) => h(`span.${tone(index)}`)),
    );
    const place = h("span.quiet", `${verdicts.length + 1} of ${drawn.length}`);
    setChildren(
      shown,
      next
        ? [place, sentence(next)]
        : [
            h("b", `${yes} of ${verdicts.length} are right.`),
            h("span.quiet", "Save the check to get the precision, with its interval."),
          ],
    );
  }

  function answer(verdict) {
    if (!drawn.length) return;
    if (verdict === null) verdicts.pop();
    else if (verdicts.length < drawn.length) verdicts.push(verdict);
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
    title: `Is this a mention of ${name}?`,
    lead: definition,
    body: h(
      "div.quiz",
      { tabindex: 0, role: "group", "aria-label": "Press y for yes, n for no, and Enter to save", onkeydown },
      progress,
      shown,
      h("div.row", buttons),
    ),
    confirm: "Save the check",
    action() {
      if (!verdicts.length) throw new Error("Answer for one mention at least.");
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
