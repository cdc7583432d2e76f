// What has come since the last review, and how each type is moving.
import { counted, h, number, sum } from "./dom.js";
import { howMany, isLive, noun, Nouns } from "./model.js";
import { badge, empty, heading, paged, section, slices, table, trend, typeLink } from "./pieces.js";

const rank = (row) => (row.fresh ? 2 : 0) + (row.trend.direction === "rising" ? 1 : 0);
const fresh = (model) => model.overview.types.filter((row) => row.fresh && isLive(row));

export const emergingView = {
  id: "emerging",
  title: "Emerging",
  count: (app) => fresh(app.model).length + app.model.overview.conflicts,
  async render(app, { route, model }) {
    const { types, periods, arrived, conflicts } = model.overview;
    const rows = types.filter((row) => isLive(row) && (row.size || row.fresh));
    rows.sort((one, other) => rank(other) - rank(one) || other.arrived - one.arrived || other.size - one.size);
    const { items, pager } = await paged(route, 50, slices(rows));
    const supportColumn = (title, field) =>
      rows.some((row) => row[field]) && [title, (row) => number(row[field] || "–"), "figure"];
    const columns = [
      ["Type", (row) => h("span.row", typeLink(app, row.id), row.fresh && badge("new", "warning"))],
      ["First seen", (row) => row.trend.first_seen, "tight"],
      periods.length > 1 && [`Trend, ${periods[0]} to ${periods.at(-1)}`, (row) => trend(row.trend, periods)],
      ["Since the review", (row) => (row.arrived ? `+${number(row.arrived)}` : "–"), "figure"],
      [Nouns(), (row) => number(row.size), "figure"],
      supportColumn("Documents", "documents"),
      supportColumn("Sources", "sources"),
    ].filter(Boolean);
    const freshTypes = fresh(model).length;
    const undated = sum(rows, (row) => row.trend.undated);
    const news = arrived || freshTypes;
    const lead = news
      ? `Since the last review: ${howMany(arrived)} and ${counted(freshTypes, "new type")}.`
      : "Nothing has come since the last review.";
    return [
      heading("What is emerging", lead, !model.overview.reviewed && app.button?.("reviewed")),
      conflicts > 0 &&
        section("Conflicts with the master tree", number(conflicts), conflictList(app, await app.source.conflicts())),
      items.length
        ? table(columns, items)
        : empty(`No type has a ${noun()}`, "Types appear here once text supports them."),
      pager,
      periods.length < 2 &&
        items.length > 0 &&
        h("p.more.quiet", `Trends appear once the ${noun()}s span several dates or batches.`),
      undated > 0 &&
        h("p.more.quiet", `The trends leave out ${howMany(undated)} with no date, or with one far from the others.`),
    ];
  },
};

function conflictList(app, questions) {
  const item = (question) =>
    h("li.card.question.conflict", h("h3", question.title), h("p.quiet", question.reason), app.answers?.(question));
  return h("ul.conflicts", questions.map(item));
}
