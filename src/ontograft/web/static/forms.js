// The decisions that need a name, a text or another type.
import { counted, h, percent } from "../dom.js";
import { bySimilarity } from "../evidence.js";
import { isLive } from "../model.js";
import { sentence } from "../pieces.js";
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

const quoted = (mentions) =>
  h(
    "ul.mentions",
    mentions.slice(0, QUOTED).map((mention) => h("li", sentence(mention))),
    mentions.length > QUOTED && h("li.quiet", `and ${mentions.length - QUOTED} more`),
  );

export function renameForm(app, { id, name }) {
  const input = h("input", { value: name, required: true, dir: "auto" });
  decisionDialog(app, {
    title: `Rename ${name}`,
    lead: "Its id stays the same.",
    body: field("Name", input),
    confirm: "Rename",
    action: () => ({ action: "rename", id, name: input.value }),
  });
}

export function defineForm(app, { id, name, definition }) {
  const input = h("textarea", { rows: 4, dir: "auto" }, definition);
  decisionDialog(app, {
    title: `Define ${name}`,
    body: field("Definition", input),
    confirm: "Save",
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
    lead: `Its mentions and children go to the other type.${standing === "given" ? " It stays in the tree, retired." : ""}`,
    body: picker.element,
    confirm: "Merge",
    previewed: true,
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
    lead: "It keeps its id, but is no longer used. Its mentions go to the replacement.",
    body: picker.element,
    confirm: "Retire",
    previewed: true,
    action: () => ({ action: "retire", id, replaced_by: picker.value }),
  });
}

export function retypeForm(app) {
  const { mentions } = app.picks;
  const picker = new TypePicker(app.model, "Type", { likely: similar(app), none: "No type" });
  const alike = choice({ type: "checkbox" }, "Take along undecided mentions that use the same word the same way");
  decisionDialog(app, {
    title: `Retype ${counted(mentions.length, "mention")}`,
    body: [quoted(mentions), picker.element, alike],
    confirm: "Retype",
    previewed: true,
    action: () => ({
      action: "retype",
      mentions: mentions.map(({ id }) => id),
      id: picker.value,
      alike: alike.control.checked,
    }),
  });
}

/** A type below the one on view or, from picked mentions, beside their present types. */
export function createForm(app, like) {
  const { model, subject } = app.scene;
  const typed = like.map(({ type }) => model.rows.get(type)).filter((row) => row && isLive(row));
  const parents = like.length ? [...typed.map((row) => row.parent ?? row.id), model.root.id] : [subject];
  const input = h("input", { required: true, dir: "auto" });
  const picker = new TypePicker(model, "Parent", { likely: new Map(parents.map((id) => [id, ""])) });
  decisionDialog(app, {
    title: like.length ? "Find more like these" : "Add a type",
    lead:
      like.length > 0 && `Starts a type from ${counted(like.length, "mention")}, and then suggests others like them.`,
    body: [quoted(like), field("Name", input), picker.element],
    confirm: "Create",
    action: () => ({ action: "create", name: input.value, parent: picker.value, like: like.map(({ id }) => id) }),
  });
}
