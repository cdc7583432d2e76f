// Everything that the curator can do, once: the buttons, the keys and the list of keys are all made from this table.
import { h } from "../dom.js";
import { hasRecords, isLive, isOpen } from "../model.js";
import { keyButton, singleClick } from "./buttons.js";
import { spotCheck } from "./check.js";
import { exportForm } from "./export.js";
import { createForm, defineForm, mergeForm, moveForm, renameForm, retireForm, retypeForm } from "./forms.js";
import { showKeys } from "./help.js";
import { pickBoxes } from "./picks.js";
import { undoLast } from "./reviewers.js";
import { splitForm } from "./split.js";

const live = (_, row) => row && isLive(row);
const belowRoot = (app, row) => live(app, row) && row.parent != null;
const picked = (app) => app.picks.size > 0;
const inQuestions = (app) => Boolean(app.scene.questions);
const splittable = (app, row) => live(app, row) && row.size + (hasRecords() ? row.labelled : 0) > 1;

/** `can` says when a command applies. One that `decides`, or has an `action`, saves at a single stroke. */
export const COMMANDS = {
  accept: {
    key: "a",
    label: "Accept",
    group: "type",
    can: (_, row) => row && (isOpen(row) || row.standing === "rejected" || row.standing === "retired"),
    action: ({ id }) => ({ action: "accept", id }),
  },
  reject: {
    key: "r",
    label: "Reject",
    group: "type",
    can: (_, row) => row && isOpen(row),
    action: ({ id }) => ({ action: "reject", id }),
  },
  defer: {
    key: "d",
    label: "Defer",
    group: "type",
    can: (_, row) => row && isOpen(row),
    action: ({ id }) => ({ action: "defer", id }),
  },
  rename: { key: "n", label: "Rename", group: "type", can: live, run: renameForm },
  define: { key: "e", label: "Define", group: "type", can: live, run: defineForm },
  move: { key: "m", label: "Move", group: "type", can: belowRoot, run: moveForm },
  merge: { key: "i", label: "Merge", help: "Merge into another type", group: "type", can: belowRoot, run: mergeForm },
  split: { key: "s", label: "Split", group: "type", can: splittable, run: splitForm },
  check: {
    key: "v",
    label: "Spot check",
    group: "type",
    can: (app, row) => live(app, row) && row.size > 0,
    run: spotCheck,
  },
  create: {
    key: "c",
    label: "Add child",
    help: "Add a type below it",
    group: "type",
    can: live,
    run: (app) => createForm(app, false),
  },
  retire: {
    key: "x",
    label: "Retire",
    group: "type",
    can: (app, row) => belowRoot(app, row) && !isOpen(row),
    run: retireForm,
  },

  pick: {
    key: "p",
    label: "Go to the list; Space picks one",
    group: "mentions",
    run: () => pickBoxes()[0]?.focus(),
  },
  retype: {
    key: "t",
    label: "Retype",
    help: "Retype the picked ones",
    group: "mentions",
    can: picked,
    run: retypeForm,
  },
  alike: {
    key: "f",
    label: "Find more like these",
    group: "mentions",
    can: picked,
    run: (app) => createForm(app, true),
  },
  unpick: {
    key: "q",
    label: "Clear",
    help: "Clear the picks",
    group: "mentions",
    can: picked,
    run: (app) => app.picks.clear(),
  },
  suggested: {
    key: "l",
    label: "List the suggested moves",
    group: "mentions",
    can: (app) => app.dock.canFollow,
    run: (app) => app.dock.toggleSuggestions(),
  },
  follow: {
    key: "y",
    label: "Move them",
    help: "Make the suggested moves",
    group: "mentions",
    can: (app) => app.dock.canFollow,
    action: () => ({ action: "follow" }),
  },

  next: { key: "j", label: "Next question", group: "general", can: inQuestions, run: (app) => app.place.step(app, 1) },
  previous: {
    key: "k",
    label: "Previous question",
    group: "general",
    can: inQuestions,
    run: (app) => app.place.step(app, -1),
  },
  note: {
    key: "w",
    label: "Write a note for the next decision",
    group: "general",
    run: (app) => app.dock.note.focus(),
  },
  undo: {
    key: "u",
    label: "Undo",
    group: "general",
    can: (app) => app.model.overview.undo ?? app.model.overview.revision > 0,
    decides: true,
    run: undoLast,
  },
  redo: {
    key: "U",
    label: "Redo",
    group: "general",
    can: (app) => app.model.overview.redo,
    action: () => ({ action: "redo" }),
  },
  tree: { key: "b", label: "Browse the tree", group: "general", run: (app) => unfolded(app).list.focus() },
  filter: { key: "B", label: "Filter the tree", group: "general", run: (app) => unfolded(app).filter.select() },
  search: { key: "/", label: "Search the text", group: "general", run: search },
  export: { key: "o", label: "Export", group: "general", run: exportForm },
  help: {
    key: "?",
    label: "Keys",
    help: "Show these keys",
    group: "general",
    run: (app) => showKeys(app, Object.values(COMMANDS)),
  },

  reviewed: { label: "Mark as reviewed", action: () => ({ action: "reviewed" }) },
};

function unfolded(app) {
  app.unfoldTree(true);
  return app.tree;
}

async function search(app) {
  if (app.scene.view.id !== "search") await app.go({ view: "search" });
  app.main.querySelector("input")?.select();
}

export function perform(app, command) {
  const row = app.scene.model.rows.get(app.scene.subject);
  if (command.can && !command.can(app, row)) return;
  return command.action ? app.attempt(command.action(row)) : command.run(app, row);
}

export function commandButton(app, id, { row, primary } = {}) {
  const { key, label, can } = COMMANDS[id];
  const allowed = can?.(app, row) ?? !can;
  // Undo and redo say what they would do.
  const title = typeof allowed === "string" ? `${label}: ${allowed}` : null;
  const attributes = {
    "data-key": id,
    disabled: !allowed,
    title,
    onclick: singleClick(() => perform(app, COMMANDS[id])),
  };
  return keyButton(label, key, attributes, primary ? "primary" : "");
}

export const VERDICTS = ["accept", "reject", "defer"];

/** Under a question that asks for the verdict, its buttons are among the answers. */
export function toolbar(app, row, withVerdicts) {
  const edits = Object.keys(COMMANDS).filter((id) => COMMANDS[id].group === "type" && !VERDICTS.includes(id));
  const buttons = (ids) => ids.filter((id) => COMMANDS[id].can(app, row)).map((id) => commandButton(app, id, { row }));
  return h(
    "div.tools",
    { role: "group", "aria-label": "Decide on this type" },
    h("div.row.verdicts", withVerdicts && buttons(VERDICTS)),
    h("div.row.edits", buttons(edits)),
  );
}
