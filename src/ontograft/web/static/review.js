// The shell with the power to decide. It sends each decision with the revision on view, and follows other writers.
import { h, setChildren } from "../dom.js";
import { Shell } from "../shell.js";
import { commandButton, toolbar } from "./commands.js";
import { Dock } from "./dock.js";
import { Picks } from "./picks.js";
import { answerButtons, Place } from "./questions.js";

const POLL_MS = 1500;
const CONFLICT = 409;

export class Review extends Shell {
  picks = new Picks(() => this.dock.showPicks());
  place = new Place();
  dock = new Dock(this);
  spoken = h("p.unseen", { role: "status" });
  #deciding = null;

  constructor(source, views, { name, formats }) {
    super(source, views, name);
    this.formats = formats;
    this.stage.append(this.dock.element, this.spoken);
  }

  tools = (row, question) => toolbar(this, row, question?.kind !== "proposal");
  button = (id, options) => commandButton(this, id, options);
  answers = (question) => answerButtons(this, question);

  get busy() {
    return this.#deciding !== null || this.drawing;
  }

  async idle() {
    while (this.busy) await Promise.allSettled([this.#deciding, this.drawn()]);
  }

  async start() {
    await this.refresh();
    for (;;) {
      await new Promise((resume) => setTimeout(resume, POLL_MS));
      await this.#catchUp().catch((error) => this.dock.warn(error.message));
    }
  }

  present(scene, content) {
    const before = this.scene?.model.overview;
    const focused = document.activeElement.dataset.key;
    super.present(scene, content);
    if (before && before.identity !== scene.model.overview.identity) {
      this.picks.clear();
      this.dock.warn("The folder now holds another project, which is shown here.");
    }
    // The next question arrives without the focus moving, so a screen reader must be told.
    const asked = scene.question ? `${scene.question.title} ${scene.question.reason}` : "";
    if (this.spoken.textContent !== asked) setChildren(this.spoken, asked);
    setChildren(
      this.controls,
      ["undo", "redo", "export", "help"].map((id) => this.button(id)),
    );
    if (document.activeElement === document.body)
      (this.controls.querySelector(`[data-key="${focused}"]:enabled`) ?? this.main).focus();
  }

  /** Resolves once the result is on view. A refusal that the curator can mend is thrown. */
  async decide(action, note = this.dock.note.value, shown = this.scene.model.overview) {
    if (this.#deciding) return;
    document.body.classList.add("deciding");
    try {
      await (this.#deciding = this.#send(action, note.trim(), shown));
    } finally {
      this.#deciding = null;
      document.body.classList.remove("deciding");
    }
  }

  /** `decide`, where there is no form to show a refusal in. */
  attempt(action) {
    return this.decide(action).catch((error) => this.dock.warn(error.message));
  }

  preview(action) {
    return this.source.edit(action, this.scene.model.overview, { dry_run: true });
  }

  async #send(action, note, shown) {
    let outcome;
    try {
      outcome = await this.source.edit(action, shown, { note });
    } catch (error) {
      if (error.status !== CONFLICT) throw error;
      await this.refresh();
      this.dock.warn(`Not saved. ${error.message} The page is now up to date.`);
      return;
    }
    this.dock.note.value = "";
    if (action.like?.length || action.mentions?.some((id) => this.picks.has(id))) this.picks.clear();
    this.place.after(action, this.scene);
    await this.refresh();
    if (outcome.created && this.scene.view.id === "types") await this.select(outcome.created);
    this.dock.report(outcome, action);
  }

  async #catchUp() {
    const occupied = () => this.busy || document.hidden || document.querySelector("dialog[open]");
    if (occupied()) return;
    const { model } = this;
    const { identity, revision } = await this.source.revision();
    if (occupied() || model !== this.model) return;
    if (identity === model.overview.identity && revision === model.overview.revision) return;
    this.dock.say("The project was changed elsewhere. The page is now up to date.");
    await this.refresh();
  }
}
