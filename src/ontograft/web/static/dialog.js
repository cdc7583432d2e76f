// A modal form. It stays open, with its text and the reason, if what it asks for is refused.
import { h, number, setChildren, sum } from "../dom.js";
import { CONFLICT } from "./api.js";

const PREVIEW_DELAY_MS = 300;
const FIRST_FIELD = ".body :is(input, textarea, select, [tabindex='0'])";

export const field = (label, control) => h("label.field", h("span", label), control);

export const choice = (attributes, ...label) => h("label.choice", h("input", attributes), h("span", label));

export function tellDialog(message) {
  const problem = document.querySelector("dialog[open] .problem");
  if (problem) setChildren(problem, message);
}

/**
 * With `submit`, a button labelled `confirm` calls it. Without, the dialog can only be closed.
 * `update` is called when someone else has changed the project.
 */
export function openDialog({ title, lead, body, aside, size = "", confirm, submit, update, startOnCancel }) {
  const problem = h("p.problem", { role: "alert" });
  const button = submit && h("button.primary", confirm);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    setChildren(problem);
    try {
      await submit();
      dialog.close();
    } catch (error) {
      setChildren(problem, error.message);
    }
    form.ariaBusy = null;
  };
  // Browsers send a form from some kinds of field only. A held Enter must not confirm what it has just opened.
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.defaultPrevented) return;
    if (event.target.matches("button") && !event.repeat) return;
    event.preventDefault();
    if (!event.repeat) (button || cancel).click();
  };
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, submit ? "Cancel" : "Close");
  const form = h(
    "form",
    { onsubmit, onkeydown, oninput: () => setChildren(problem) },
    h("header", h("h2", { id: "dialog-title" }, title), lead && h("p.quiet", lead)),
    h("div.body", body),
    problem,
    h("footer.row", h("div.aside", aside), cancel, button),
  );
  const onclose = () => {
    dialog.remove();
    if (document.activeElement === document.body) document.querySelector("main").focus({ preventScroll: true });
  };
  const dialog = h(`dialog.${size}`, { "aria-labelledby": "dialog-title", onclose, onprojectchange: update }, form);
  document.body.append(dialog);
  dialog.showModal();
  // Left to itself, the browser focuses the form's body if that scrolls, and what is typed goes nowhere.
  const first = (!startOnCancel && form.querySelector(FIRST_FIELD)) || cancel;
  first.focus();
  first.select?.();
  return form;
}

/**
 * A form for one decision, with a note. `action` makes it from the fields, or throws what is missing.
 * Unless `previewed` is false, the form shows a dry run, and the server saves nothing else.
 */
export function decisionDialog(app, { body, action, previewed = true, ...rest }) {
  const note = h("input", { value: app.dock.note.value, placeholder: "Optional. It is kept in the history." });
  const preview = new Preview(app, action);
  // The revision that the form was opened on, so that it cannot overwrite what its user has not seen.
  let shown = app.scene.model.overview;
  async function submit() {
    preview.cancel();
    try {
      await app.decide(action(), { note: note.value, shown, preview: preview.outcome });
    } catch (error) {
      if (error.status === CONFLICT) shown = app.model.overview;
      if (previewed && (error.status === CONFLICT || !preview.outcome)) preview.schedule();
      throw error;
    }
  }
  const form = openDialog({ ...rest, body: [body, field("Note", note)], aside: preview.element, submit });
  if (!previewed) return form;
  for (const kind of ["input", "change"]) form.addEventListener(kind, () => preview.follow());
  preview.schedule();
  return form;
}

/** What the form's decision would do. `outcome` is always that of the words on view. */
class Preview {
  element = h("p.preview", { role: "status" });
  outcome = null;
  #timer = null;
  #asked = null;

  constructor(app, action) {
    this.app = app;
    this.action = action;
  }

  follow() {
    if (this.#current() !== this.#asked) this.schedule();
  }

  schedule() {
    this.cancel();
    this.outcome = null;
    setChildren(this.element);
    if ((this.#asked = this.#current())) this.#timer = setTimeout(() => this.#fetch(), PREVIEW_DELAY_MS);
  }

  cancel() {
    clearTimeout(this.#timer);
    this.#timer = null;
  }

  #current() {
    try {
      return JSON.stringify(this.action());
    } catch {
      return null;
    }
  }

  async #fetch() {
    if (!this.element.isConnected) return;
    const timer = this.#timer;
    const result = await this.app.preview(JSON.parse(this.#asked)).catch((error) => error);
    if (timer !== this.#timer) return;
    if (result instanceof Error) return setChildren(this.element, h("span.quiet", result.message));
    this.outcome = result;
    const more = sum(result.would_move, (suggestion) => suggestion.size);
    const words = [`${result.decision.summary}.`, result.effect, more > 0 && `${number(more)} more suggested.`];
    setChildren(this.element, h("span.quiet", "If you save: "), words.filter(Boolean).join(" "));
  }
}
