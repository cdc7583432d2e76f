// A modal form. It stays open, with the reason, if what it asks for is refused.
import { counted, h, setChildren, sum } from "../dom.js";

const PREVIEW_DELAY_MS = 300;

export const field = (label, control) => h("label.field", h("span", label), control);

export const choice = (attributes, ...label) => h("label.choice", h("input", attributes), h("span", label));

/** With `submit`, a button labelled `confirm` calls it. Without, the dialog can only be closed. */
export function openDialog({ title, lead, body, aside, size = "", confirm, submit }) {
  const problem = h("p.problem", { role: "alert" });
  const button = submit && h("button.primary", confirm);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await submit();
      dialog.close();
    } catch (error) {
      setChildren(problem, error.message);
    }
    form.ariaBusy = null;
  };
  // Browsers send a form from some kinds of field only.
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.target.matches("button")) return;
    event.preventDefault();
    (button || cancel).click();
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
  const dialog = h(`dialog.${size}`, { "aria-labelledby": "dialog-title", onclose }, form);
  document.body.append(dialog);
  dialog.showModal();
  document.activeElement.select?.();
  return form;
}

/** A form for one decision, with a note. `action` makes it from the fields, or throws what is missing. */
export function decisionDialog(app, { body, action, previewed, ...rest }) {
  const note = h("input", { value: app.dock.note.value, placeholder: "Optional. It is kept in the history." });
  const effect = h("p.quiet", { role: "status" });
  // The revision that the form was opened on, so that it cannot overwrite what its user has not seen.
  const shown = app.scene.model.overview;
  const submit = () => app.decide(action(), note.value, shown);
  const form = openDialog({ ...rest, body: [body, field("Note", note)], aside: effect, submit });
  if (previewed) previewChanges(app, form, action, effect);
  return form;
}

function previewChanges(app, form, action, effect) {
  let timer;
  const tell = async () => {
    if (!form.isConnected || form.ariaBusy) return;
    const asked = timer;
    const { moved, would_move } = await app.preview(action());
    const more = sum(would_move, (suggestion) => suggestion.size);
    if (asked === timer)
      setChildren(effect, `Moves ${counted(moved, "mention")}`, more > 0 && `, and suggests ${more} more`, ".");
  };
  const schedule = () => {
    clearTimeout(timer);
    setChildren(effect);
    // A refusal is shown if the form is sent.
    timer = setTimeout(() => tell().catch(() => null), PREVIEW_DELAY_MS);
  };
  form.addEventListener("change", schedule);
  schedule();
}
