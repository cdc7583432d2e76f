// The decisions that need a name, a text or another type.
import { h, percent, setChildren } from "../dom.js";
import { bySimilarity } from "../evidence.js";
import { hasRecords, isLive, noun } from "../model.js";
import { brief, sentence } from "../pieces.js";
import { choice, decisionDialog, field } from "./dialog.js";
import { TypePicker } from "./picker.js";

const QUOTED = 3;

const similar = (app) =>
  new Map(
    bySimilarity(app.scene.evidence?.nearest ?? []).map(({ id, similarity }) => [
      id,
      `similarity ${similarity.toFixed(2)}`,
    ]),
  );

/** The picked mentions. `update` shows them again, without any that have been forgotten. */
function quotedPicks({ picks }) {
  const element = h("ul.mentions");
  const update = () =>
    setChildren(
      element,
      picks.mentions.slice(0, QUOTED).map((mention) => h("li", sentence(brief(mention)))),
      picks.size > QUOTED && h("li.quiet", `and ${picks.size - QUOTED} more`),
    );
  update();
  return { element, update };
}

const pickedIds = (app) => app.picks.mentions.map(({ id }) => id);

export function renameForm(app, { id, name }) {
  const input = h("input", { value: name, required: true, dir: "auto" });
  decisionDialog(app, {
    title: `Rename ${name}`,
    lead: "Its id stays the same.",
    body: field("Name", input),
    confirm: "Rename",
    previewed: false,
    action: () => ({ action: "rename", id, name: input.value }),
  });
}

export function defineForm(app, { id, name, definition }) {
  const input = h("textarea", { rows: 4, dir: "auto" }, definition);
  decisionDialog(app, {
    title: `Define ${name}`,
    body: field("Definition", input),
    confirm: "Save",
    previewed: false,
    action: () => ({ action: "define", id, text: input.value }),
  });
}

export function moveForm(app, { id, name, parent }) {
  const { model, evidence } = app.scene;
  const likely = new Map(evidence?.likely_parents.map(([other, share]) => [other, `${percent(share)} likely`]));
  const picker = new TypePicker(model, "New parent", {
    likely,
    allowed: (row) => row.id !== parent && !model.isWithin(row.id, id),
  });
  decisionDialog(app, {
    title: `Move ${name}`,
    lead: `It is now under ${model.name(parent)}. You can also drag it in the tree.`,
    body: picker.element,
    confirm: "Move",
    action: () => ({ action: "move", id, parent: picker.value }),
  });
}

export function mergeForm(app, { id, name, standing }) {
  const picker = new TypePicker(app.model, "Into", { likely: similar(app), allowed: (row) => row.id !== id });
  decisionDialog(app, {
    title: `Merge ${name}`,
    lead: `Its ${noun()}s and children go to the other type.${standing === "given" ? " It stays in the tree, retired." : ""}`,
    body: picker.element,
    confirm: "Merge",
    action: () => ({ action: "merge", id, into: picker.value }),
  });
}

export function retireForm(app, { id, name }) {
  const likely = new Map([[null, ""], ...similar(app)]);
  const picker = new TypePicker(app.model, "Replaced by", {
    likely,
    allowed: (row) => row.id !== id,
    none: "No replacement",
  });
  decisionDialog(app, {
    title: `Retire ${name}`,
    lead: `It keeps its id, but is no longer used. Its ${noun()}s, labels and children go to the replacement.`,
    body: picker.element,
    confirm: "Retire",
    action: () => ({ action: "retire", id, replaced_by: picker.value }),
  });
}

export function retypeForm(app) {
  const quoted = quotedPicks(app);
  const picker = new TypePicker(app.model, "Type", { likely: similar(app), none: "No type" });
  const alike = choice({ type: "checkbox" }, "Take along undecided mentions that use the same word the same way");
  decisionDialog(app, {
    title: `Retype the picked ${noun()}s`,
    body: [quoted.element, picker.element, !hasRecords() && alike],
    update: quoted.update,
    confirm: "Retype",
    action: () => ({
      action: "retype",
      mentions: pickedIds(app),
      id: picker.value,
      alike: alike.control.checked,
    }),
  });
}

/** A type below the one on view or, from picked mentions, beside their present types. */
export function createForm(app, fromPicks) {
  const { model, subject } = app.scene;
  const typed = app.picks.mentions.map(({ type }) => model.rows.get(type)).filter((row) => row && isLive(row));
  const parents = fromPicks ? [...typed.map((row) => row.parent ?? row.id), model.root.id] : [subject];
  const input = h("input", { required: true, dir: "auto" });
  const picker = new TypePicker(model, "Parent", {
    likely: new Map(parents.map((id) => [id, ""])),
    initial: parents[0],
  });
  const quoted = fromPicks ? quotedPicks(app) : {};
  decisionDialog(app, {
    title: fromPicks ? "Find more like these" : "Add a type",
    lead: fromPicks && `Starts a type from the picked ${noun()}s, and then suggests others like them.`,
    body: [quoted.element, field("Name", input), picker.element],
    confirm: "Create",
    update: quoted.update,
    action() {
      if (!input.value.trim()) throw new Error("Give the type a name.");
      return { action: "create", name: input.value, parent: picker.value, like: fromPicks ? pickedIds(app) : [] };
    },
  });
}
