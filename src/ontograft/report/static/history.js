// The log of decisions, newest first.
import { h } from "./dom.js";
import { badge, empty, heading, paged, table } from "./pieces.js";

const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const what = ({ summary, note, undone }) => [
  h("span.row", h(undone ? "s" : "span", summary), undone && badge("undone", "retired")),
  note && h("p.note", { dir: "auto" }, note),
];

export const historyView = {
  id: "history",
  title: "History",
  async render(app, { route }) {
    const { items, pager } = await paged(route, 50, app.source.history);
    const columns = [
      ["No.", (decision) => decision.number, "tight"],
      ["Decision", what, "wide"],
      ["Who", (decision) => h("bdi", decision.who), "tight"],
      ["When", ({ when }) => h("time", { datetime: when }, moment.format(new Date(when))), "tight"],
      app.undoButton && [h("span.unseen", "Undo"), app.undoButton, "tight"],
    ].filter(Boolean);
    return [
      heading(
        "History",
        "Every decision stays in the log, even one that was undone.",
        app.button?.("undo"),
        app.button?.("redo"),
      ),
      items.length
        ? table(columns, items)
        : empty("No decisions yet", "They are listed here, with who made them and why."),
      pager,
    ];
  },
};
