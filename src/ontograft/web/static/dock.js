// The strip under every view: what the last decision did and suggests, the picked mentions, and the next note.
import { counted, h, number, setChildren, sum } from "../dom.js";
import { brief, sentence, typeLink } from "../pieces.js";

const SUGGESTIONS_LISTED = 30;

export class Dock {
  /** Whether the last decision suggested moves that can still be followed. */
  canFollow = false;

  constructor(app) {
    this.app = app;
    this.status = h("p.status", { role: "status" }, h("span.quiet", "Decisions are saved as you make them."));
    this.suggestions = h("section.suggestions", { hidden: true, "aria-label": "Suggested moves" });
    this.picked = h("section.picked.row", { hidden: true, "aria-label": "Picked mentions" });
    this.note = h("input", {
      placeholder: "Note for the next decision",
      "aria-label": "Note for the next decision",
      "aria-keyshortcuts": "w",
      onkeydown: (event) => event.key === "Enter" && !event.isComposing && app.main.focus(),
    });
    const line = h("div.report", this.status, h("div.noting", this.note, h("kbd", { "aria-hidden": true }, "w")));
    this.element = h("footer.dock", this.suggestions, this.picked, line);
  }

  say(...words) {
    this.dismiss();
    this.status.className = "status";
    setChildren(this.status, words);
  }

  warn(message) {
    if (this.status.textContent !== message) setChildren(this.status, message);
    this.status.className = "status refused";
  }

  dismiss() {
    this.canFollow = false;
    this.suggestions.hidden = true;
  }

  report({ decision, moved, created, would_move }, action) {
    const count = sum(would_move, (suggestion) => suggestion.size);
    const details = [
      moved > 0 && `${counted(moved, "mention")} moved`,
      created && ["see ", typeLink(this.app, created)],
      action.like?.length > 0 && !count && "No more like them were found",
    ];
    this.say(
      h("span", decision.summary),
      details.map((detail) => detail && h("span.quiet", " · ", detail)),
    );
    this.status.classList.add("saved");
    if (!count) return;
    this.status.append(h("span.unseen", `. ${number(count)} more would move: l lists them, and y moves them.`));
    this.#suggest(would_move, count, action.like?.length > 0);
  }

  toggleSuggestions() {
    const summary = this.suggestions.querySelector("summary");
    summary.focus();
    summary.click();
  }

  showPicks() {
    const { picks, button } = this.app;
    this.picked.hidden = !picks.size;
    setChildren(
      this.picked,
      h("b", `${counted(picks.size, "mention")} picked`),
      ["retype", "alike", "unpick"].map((id) => button(id)),
    );
  }

  #suggest(suggestions, count, open) {
    const item = ({ trigger, size, source, target, examples }) =>
      h(
        "li",
        h("span", h("b", trigger), ` × ${number(size)}`),
        h("span", typeLink(this.app, source), h("span.quiet", " to "), typeLink(this.app, target)),
        h("div", examples.slice(0, 2).map(brief).map(sentence)),
      );
    const words = suggestions
      .slice(0, 4)
      .map(({ trigger, size }) => `${trigger} (${number(size)})`)
      .join(", ");
    const rest = suggestions.length - SUGGESTIONS_LISTED;
    this.canFollow = true;
    this.suggestions.hidden = false;
    setChildren(
      this.suggestions,
      h(
        "details",
        { open },
        h(
          "summary",
          h("b", `${counted(count, "other mention")} would move`),
          h("span.quiet", ` ${words}${suggestions.length > 4 ? ", …" : ""}`),
        ),
        h(
          "ul",
          suggestions.slice(0, SUGGESTIONS_LISTED).map(item),
          rest > 0 && h("li.quiet", `and ${counted(rest, "more trigger")}`),
        ),
      ),
      h(
        "div.row",
        this.app.button("follow", { primary: true }),
        h("button", { onclick: () => this.dismiss() }, "Leave them"),
      ),
    );
  }
}
