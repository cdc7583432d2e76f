// What has come since the last review, and how each type is moving.
import { counted, h, number } from "./dom.js";
import { isLive } from "./model.js";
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
      ["Mentions", (row) => number(row.size), "figure"],
      supportColumn("Documents", "documents"),
      supportColumn("Sources", "sources"),
    ].filter(Boolean);
    const born = fresh(model).length;
    const news = arrived || born;
    const lead = news
      ? `Since the last review: ${counted(arrived, "mention")} and ${counted(born, "new type")}.`
      : "Nothing has come since the last review.";
    return [
      heading("What is emerging", lead, Boolean(news) && app.button?.("reviewed")),
      conflicts > 0 &&
        section("Conflicts with the master tree", number(conflicts), conflictList(app, await app.source.conflicts())),
      items.length
        ? table(columns, items)
        : empty("No type has a mention", "Types appear here once text supports them."),
      pager,
      periods.length < 2 &&
        items.length > 0 &&
        h("p.more.quiet", "Trends appear once the mentions span several dates or batches."),
    ];
  },
};

function conflictList(app, questions) {
  const item = (question) =>
    h("li.card.question.conflict", h("h3", question.title), h("p.quiet", question.reason), app.answers?.(question));
  return h("ul.conflicts", questions.map(item));
}
