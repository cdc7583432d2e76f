// The shell with the power to decide. It sends each decision with the revision on view, and follows other writers.
import { h, setChildren } from "../dom.js";
import { Shell } from "../shell.js";
import { CONFLICT } from "./api.js";
import { commandButton, toolbar } from "./commands.js";
import { tellDialog } from "./dialog.js";
import { Dock } from "./dock.js";
import { Picks } from "./picks.js";
import { Place } from "./place.js";
import { answerButtons } from "./questions.js";
import { reviewerButton, undoButton } from "./reviewers.js";
import { confirmation, save } from "./saving.js";

const POLL_MS = 1500;
const NEWS_SHOWN = 4;

async function repeat(work) {
  for (;;) {
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    await work();
  }
}

export class Review extends Shell {
  picks = new Picks(() => this.dock.showPicks());
  place = new Place();
  dock = new Dock(this);
  spoken = h("p.unseen", { role: "status" });
  #deciding = null;

  constructor(source, views, { name, formats, reviewer }) {
    super(source, views, name);
    source.who ??= reviewer;
    this.formats = formats;
    this.stage.append(this.dock.element, this.spoken);
  }

  tools = (row, question) => toolbar(this, row, question?.kind !== "proposal");
  button = (id, options) => commandButton(this, id, options);
  answers = (question) => answerButtons(this, question);
  undoButton = (decision) => undoButton(this, decision);

  get busy() {
    return this.#deciding !== null || this.drawing;
  }

  async idle() {
    while (this.busy) await Promise.allSettled([this.#deciding, this.drawn()]);
  }

  async start() {
    await this.refresh();
    await this.dock.restoreSuggestions();
    // Two loops, since a request for the project may wait long for a server that is there. The first reports failures.
    repeat(() =>
      this.source.about().then(
        () => this.dock.showConnection(),
        (error) => this.dock.showConnection(error),
      ),
    );
    repeat(() => this.#poll().catch((error) => error.status >= 404 && this.dock.warn(error.message)));
  }

  present(scene, content) {
    const before = this.scene?.model.overview;
    const focused = document.activeElement.dataset.key;
    super.present(scene, content);
    if (before && before.identity !== scene.model.overview.identity) this.picks.clear();
    // The next question arrives without the focus moving, so a screen reader must be told.
    const asked = scene.question ? `${scene.question.title} ${scene.question.reason}` : "";
    if (this.spoken.textContent !== asked) setChildren(this.spoken, asked);
    setChildren(
      this.controls,
      ["undo", "redo", "export", "help"].map((id) => this.button(id)),
      reviewerButton(this),
    );
    if (document.activeElement === document.body)
      (this.controls.querySelector(`[data-key="${focused}"]:enabled`) ?? this.main).focus();
  }

  /** Resolves once the result is on view. A failure is thrown. `preview` is the dry run that was on view, if any. */
  async decide(action, { note = this.dock.note.value, shown = this.scene.model.overview, preview } = {}) {
    if (this.#deciding) throw new Error("Not saved. The decision before this one is still being sent.");
    document.body.classList.add("deciding");
    try {
      const options = { note: note.trim(), preview: preview && { ...preview, would_move: [] } };
      await (this.#deciding = this.#send(action, shown, options));
    } finally {
      this.#deciding = null;
      document.body.classList.remove("deciding");
    }
  }

  /** `decide`, where there is no form to show a failure in. */
  attempt(action) {
    return this.#deciding || this.decide(action).catch((error) => this.dock.warn(error.message));
  }

  preview(action) {
    return this.source.edit(action, this.model.overview, { dry_run: true });
  }

  #warn(message) {
    this.dock.warn(message);
    tellDialog(message);
  }

  async #send(action, shown, options) {
    const outcome = await save(this.source, action, shown, options, (message) => this.#warn(message)).catch(
      async (error) => {
        if (error.status === CONFLICT) await this.#catchUp().catch(() => null);
        throw error;
      },
    );
    this.dock.note.value = "";
    if (action.like?.length || action.mentions?.some((id) => this.picks.has(id))) this.picks.clear();
    this.place.after(action, this.scene);
    const othersDecided = outcome.decision.number > this.model.overview.revision + 1;
    try {
      await this.refresh();
      if (othersDecided) await this.picks.update(this.source);
      if (outcome.created && this.scene.view.id === "types") await this.select(outcome.created);
    } catch (error) {
      return this.dock.warn(`Saved: ${outcome.decision.summary}. The page could not be updated. ${error.message}`);
    }
    this.dock.report(outcome, action);
  }

  async #poll() {
    if (this.busy) return;
    const { model } = this;
    const { identity, revision } = await this.source.revision();
    if (this.busy || model !== this.model) return;
    const confirmed = await confirmation(this.source);
    if (identity !== model.overview.identity || revision !== model.overview.revision) await this.#catchUp();
    if (confirmed?.saved) {
      document.querySelector("dialog[open]")?.close();
      this.dock.note.value = "";
      this.dock.say(`It was saved: ${confirmed.saved.summary}.`);
    } else if (confirmed) this.#warn("It was not saved. Send it again.");
  }

  /** Shows what was changed elsewhere. All text that the page holds is fetched again, since some may be forgotten. */
  async #catchUp() {
    const before = this.model.overview;
    const latest = await this.source.history(0, NEWS_SHOWN + 1);
    const unseen = latest.filter(({ number }) => number > before.revision);
    const lines = unseen.slice(0, NEWS_SHOWN).map(({ who, summary }) => `${who}: ${summary}.`);
    const news = [unseen.length > NEWS_SHOWN ? "Among other changes," : "", ...lines.reverse()].join(" ").trim();
    this.place.pin(this.scene, news);
    await this.refresh();
    await this.picks.update(this.source);
    if (before.identity !== this.model.overview.identity) {
      document.querySelector("dialog[open]")?.close();
      this.dock.dismiss();
      return this.dock.warn("The folder now holds another project, which is shown here.");
    }
    if (news) this.dock.say(news);
    await this.dock.restoreSuggestions();
    document.querySelector("dialog[open]")?.dispatchEvent(new Event("projectchange"));
  }
}
