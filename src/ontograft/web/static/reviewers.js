// Who is reviewing, and taking back a decision that may be someone else's.
import { h } from "../dom.js";
import { decisionDialog, field, openDialog } from "./dialog.js";
import { remembered } from "./memory.js";

const NO_DECISIONS = ["undo", "redo", "add", "master", "forget"];
const SEARCHED = 1000;

const canBeUndone = ({ kind, undone }) => !undone && !NO_DECISIONS.includes(kind);

export function reviewerButton(app) {
  const attributes = {
    "data-key": "reviewer",
    "aria-label": `Reviewer: ${app.source.who}`,
    onclick: () => askName(app),
  };
  return h("button.reviewer", attributes, h("bdi", app.source.who));
}

function askName(app) {
  const input = h("input", { value: app.source.who, required: true, maxlength: 200, dir: "auto" });
  openDialog({
    title: "Who is reviewing?",
    lead: "The history has this name beside each of your decisions, and Undo takes back only those.",
    body: field("Your name", input),
    confirm: "Use this name",
    async submit() {
      const name = input.value.trim().split(/\s+/).join(" ");
      if (!name) throw new Error("Type a name.");
      for (const memory of Object.values(remembered)) memory.set("reviewer", name);
      app.source.who = name;
      app.dock.dismiss();
      await app.refresh();
    },
  });
}

/** Undoes the reviewer's own last decision at once. Without one, it offers the last of somebody else. */
export async function undoLast(app) {
  if (app.model.overview.undo) return app.attempt({ action: "undo" });
  const last = (await app.source.history(0, SEARCHED).catch(() => [])).find(canBeUndone);
  return last ? confirmUndo(app, last) : app.dock.say("There is nothing to undo.");
}

export function undoButton(app, decision) {
  const attributes = { "aria-label": `Undo number ${decision.number}`, onclick: () => confirmUndo(app, decision) };
  return canBeUndone(decision) && h("button.plain", attributes, "Undo");
}

function confirmUndo(app, { number, who, summary }) {
  decisionDialog(app, {
    title: who === app.source.who ? "Undo your decision?" : `Undo a decision by ${who}?`,
    lead: `${summary}.`,
    confirm: "Undo it",
    startOnCancel: true,
    action: () => ({ action: "undo", decision: number }),
  });
}
