// One type's evidence or, with none chosen, the project at a glance.
import { counted, h, number, sum } from "./dom.js";
import { typeSheet } from "./evidence.js";
import { commonTriggers, howMany, isNew, isOpen, Nouns, triggersTitle } from "./model.js";
import { badge, bar, empty, heading, paged, section, slices, table, typeLink } from "./pieces.js";

const REOPENED_TYPES = 12;

export const typesView = {
  id: "types",
  title: "Types",
  async render(app, scene) {
    const { type } = scene.route;
    if (!type) return summary(app, scene);
    if (scene.model.rows.has(type)) return typeSheet(app, scene, type);
    return empty("There is no such type", "The decision that made it may have been undone.");
  },
};

async function summary(app, { route, model }) {
  const { types, set_aside, mentions, notes } = model.overview;
  const grown = types.filter(isNew).sort((one, other) => other.size - one.size);
  const { items, pager } = await paged(route, 50, slices([...grown, ...set_aside]));
  const columns = [
    ["Type", (row) => typeLink(app, row.id)],
    ["Status", (row) => badge(row.standing)],
    ["Under", (row) => isNew(row) && typeLink(app, row.parent)],
    [triggersTitle(), commonTriggers, "quiet"],
    [Nouns(), (row) => isNew(row) && number(row.size), "figure"],
  ];
  const lead = `${howMany(mentions)} and ${counted(types.length, "type")}, ${number(grown.length)} of them new.`;
  return [
    heading(h("bdi", model.root.name), [lead, ...(app.source.omissions ?? [])].join(" ")),
    shares(model.overview),
    model.overview.reopened.map((catchAll) => reopened(app, catchAll)),
    items.length
      ? section("New types", null, table(columns, items), pager)
      : empty("No new types", "Choose a type in the tree to read its evidence."),
    notes.length > 0 &&
      section(
        "Notes from the run",
        null,
        h(
          "ul.notes",
          notes.map((note) => h("li", note)),
        ),
      ),
  ];
}

function reopened(app, { name, types, left }) {
  const total = left + sum(types, ([, count]) => count);
  const line = (label, count) =>
    h("li.row", label, h("span.meter", { title: "Share" }, bar(count / total), number(count)));
  const typeLine = ([id, count]) =>
    line([typeLink(app, id), isNew(app.model.rows.get(id) ?? {}) && badge("new", "proposed")], count);
  const rest = types.slice(REOPENED_TYPES);
  return section(
    `What hides in ${name}?`,
    howMany(total),
    h(
      "ul.card.roll.reopened",
      types.slice(0, REOPENED_TYPES).map(typeLine),
      rest.length > 0 &&
        line(
          h("span.quiet", counted(rest.length, "other type")),
          sum(rest, ([, count]) => count),
        ),
      line(h("span.quiet", "Left without a type"), left),
    ),
  );
}

function shares({ types, leftovers }) {
  const within = (test) => sum(types.filter(test), (row) => row.size);
  const parts = [
    ["given", "in known types", within((row) => !isNew(row))],
    ["accepted", "in accepted types", within((row) => row.standing === "accepted")],
    ["proposed", "in proposals", within(isOpen)],
    ["none", "left over", leftovers],
  ].filter(([, , count]) => count);
  return h(
    "div.shares",
    h(
      "div.stack",
      parts.map(([kind, , count]) => h(`span.${kind}`, { style: { "flex-grow": count } })),
    ),
    h(
      "p.legend",
      parts.map(([kind, label, count]) => h(`span.key.${kind}`, h("b", number(count)), label)),
    ),
  );
}
