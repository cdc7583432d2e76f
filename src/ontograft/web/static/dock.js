// The strip under every view: what the last decision did and suggests, the picked mentions, and the next note.
import { counted, h, number, setChildren, sum } from "../dom.js";
import { howMany, noun } from "../model.js";
import { brief, sentence, typeLink } from "../pieces.js";
import { remembered } from "./memory.js";

const SUGGESTIONS_LISTED = 30;

const outline = (suggestions) => suggestions.map(({ size, source, target }) => [size, source, target]).join();

export class Dock {
  /** Whether the last decision suggested moves that can still be followed. */
  canFollow = false;

  constructor(app) {
    this.app = app;
    this.status = h("p.status", { role: "status" }, h("span.quiet", "Decisions are saved as you make them."));
    this.suggestions = h("section.suggestions", { hidden: true, "aria-label": "Suggested moves" });
    this.picked = h("section.picked.row", { hidden: true, "aria-label": "Picks" });
    this.connection = h("p.connection", { role: "alert", hidden: true });
    this.note = h("input", {
      placeholder: "Note for the next decision",
      "aria-label": "Note for the next decision",
      "aria-keyshortcuts": "w",
      onkeydown: (event) => event.key === "Enter" && !event.isComposing && app.main.focus(),
    });
    const line = h("div.report", this.status, h("div.noting", this.note, h("kbd", { "aria-hidden": true }, "w")));
    this.element = h("footer.dock", this.connection, this.suggestions, this.picked, line);
  }

  say(...words) {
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
    setChildren(this.suggestions);
    remembered.tab.set("suggested", null);
  }

  showConnection(error) {
    this.connection.hidden = !error;
    if (this.connection.textContent !== error?.message) setChildren(this.connection, error?.message);
  }

  /** After a reload, or someone else's change. They stay only if they are the very moves that were offered. */
  async restoreSuggestions() {
    const offered = remembered.tab.get("suggested");
    if (!offered) return;
    const suggestions = await this.app.source.suggestions();
    if (offered !== remembered.tab.get("suggested")) return;
    if (outline(suggestions) === offered) this.#suggest(suggestions, this.suggestions.querySelector("[open]") !== null);
    else this.dismiss();
  }

  report({ decision, effect, created, would_move }, action) {
    const count = sum(would_move, (suggestion) => suggestion.size);
    const details = [
      effect,
      created && ["see ", typeLink(this.app, created)],
      action.like?.length > 0 && !count && "No more like them were found",
    ];
    this.dismiss();
    this.say(
      h("span", decision.summary),
      details.map((detail) => detail && h("span.quiet", " · ", detail)),
    );
    this.status.classList.add("saved");
    if (!count) return;
    this.status.append(h("span.unseen", `. ${number(count)} more would move: l lists them, and y moves them.`));
    this.#suggest(would_move, action.like?.length > 0);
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
      h("b", `${howMany(picks.size)} picked`),
      ["retype", "alike", "unpick"].map((id) => button(id)),
    );
  }

  #suggest(suggestions, open) {
    const count = sum(suggestions, (suggestion) => suggestion.size);
    remembered.tab.set("suggested", outline(suggestions));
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
          h("b", `${counted(count, `other ${noun()}`)} would move`),
          h("span.quiet", ` ${words}${suggestions.length > 4 ? ", …" : ""}`),
        ),
        h(
          "ul",
          suggestions.slice(0, SUGGESTIONS_LISTED).map(item),
          rest > 0 && h("li.quiet", `and ${counted(rest, "more line")}`),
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
