// The small parts that every view is made of.
import { h, number, percent, svg } from "./dom.js";
import { hasRecords, howMany, isNew, Nouns } from "./model.js";
import { address } from "./route.js";

const BRIEF_WORDS = 8;
const ARROWS = { rising: "↗", steady: "→", falling: "↘" };

export const badge = (word, tone = word) => h(`span.badge.${tone}`, word);

export const bar = (share) => h("span", { style: { "--share": percent(Math.max(0, share)) } });

export const heading = (title, lead, ...tools) =>
  h("header.heading", h("div", h("h1", title), lead && h("p.quiet", lead)), h("div.row", tools));

export const section = (title, hint, ...content) => h("section", h("h2", title, hint && h("span.hint", hint)), content);

export const empty = (title, advice, ...tools) =>
  h("div.empty", h("h2", title), h("p.quiet", advice), h("div.row", tools));

export function typeLink(app, id) {
  const row = app.model.rows.get(id);
  if (!row) return h("span.quiet", app.model.name(id));
  return h(
    `a.type.${isNew(row) ? row.standing : ""}`,
    { href: address({ view: "types", type: id }), title: row.name.length > 30 ? row.name : null },
    h("bdi", row.name),
  );
}

/** Where the phrases stand in the text as whole words. A script without spaces has no word's edge to look for. */
function spansOf(phrases, text) {
  const isLetter = (character = "") => /(?![\u0e00-\u0eff\u3040-\u9fff])[\p{L}\p{N}]/u.test(character);
  const isEdge = (at) => !isLetter(text[at - 1]) || !isLetter(text[at]);
  const spans = [];
  for (const phrase of phrases.filter(Boolean)) {
    for (let at = text.indexOf(phrase); at >= 0; at = text.indexOf(phrase, at + 1)) {
      if (isEdge(at) && isEdge(at + phrase.length)) spans.push([at, at + phrase.length]);
    }
  }
  return spans;
}

/** The text with its trigger marked, and its highlights: a search's hits, or the words that gave a record its type. */
export function sentence({ before, trigger, after, highlights = [] }) {
  const text = before + trigger + after;
  const [start, end] = [before.length, before.length + trigger.length];
  const spans = spansOf(highlights, text);
  const cuts = [...new Set([0, start, end, ...spans.flat(), text.length])].sort((one, other) => one - other);
  const pieces = cuts.slice(0, -1).map((at, index) => {
    const piece = text.slice(at, cuts[index + 1]);
    const isHit = spans.some(([first, last]) => first <= at && at < last);
    return isHit || (start <= at && at < end) ? h(isHit ? "mark.hit" : "mark", piece) : piece;
  });
  return h("span.sentence", { dir: "auto" }, pieces);
}

/** The mention with a few words on each side. A script without spaces is left whole. */
export function brief(mention) {
  const [before, after] = [mention.before.split(" "), mention.after.split(" ")];
  const kept = BRIEF_WORDS * (hasRecords() ? (mention.trigger ? 2 : 4) : 1);
  return {
    ...mention,
    before: before.length > kept + 2 ? `…\u00a0${before.slice(-kept).join(" ")}` : mention.before,
    after: after.length > kept + 2 ? `${after.slice(0, kept).join(" ")}\u00a0…` : mention.after,
  };
}

export const hasText = ({ trigger, after }) => Boolean(trigger || after);

/** A list of mentions. `remark` says more about each. Where the app can pick mentions, each has a box for that. */
export function mentionList(app, mentions, remark = () => null) {
  const item = (mention, index) => {
    const flags = [mention.labelled && "labelled", mention.decided && "decided", mention.modality];
    const facts = [remark(mention, index), ...flags, mention.date, mention.source, mention.document].filter(Boolean);
    const words = app.picks ? h("label", app.picks.box(mention), sentence(mention)) : sentence(mention);
    return h(
      "li",
      words,
      facts.length > 0 &&
        h(
          "div.remarks",
          facts.map((fact) => h("span", fact)),
        ),
    );
  };
  return h("ul.mentions", mentions.map(item));
}

/** A bar for each period. With a single period there is no trend to draw. */
export function trend({ counts, direction, undated }, periods) {
  if (counts.length < 2) return null;
  const most = Math.max(1, ...counts);
  const step = 96 / counts.length;
  const bars = counts.map((count, index) => {
    const height = Math.max(1, (22 * count) / most);
    const title = svg("title", `${periods[index]}: ${howMany(count)}`);
    return svg("rect", { x: index * step, y: 22 - height, width: step * 0.75, height }, title);
  });
  const label = `${Nouns()} from ${periods[0]} to ${periods.at(-1)}: ${counts.join(", ")}`;
  return h(
    `span.trend.${direction ?? ""}`,
    svg("svg", { width: 96, height: 22, role: "img", "aria-label": label }, bars),
    direction && h("span", h("span", { "aria-hidden": true }, ARROWS[direction]), ` ${direction}`),
    undated > 0 && h("span.hint", `${number(undated)} undated`),
  );
}

/** Columns are `[title, cell(item), class]`. The first one heads its row. */
export function table(columns, items) {
  const cells = (item) =>
    columns.map(([, cell, kind = ""], index) =>
      index ? h(`td.${kind}`, cell(item)) : h(`th.${kind}`, { scope: "row" }, cell(item)),
    );
  const titles = columns.map(([title, , kind = ""]) => h(`th.${kind}`, { scope: "col" }, title));
  return h(
    "div.card.table",
    h(
      "table",
      h("thead", h("tr", titles)),
      h(
        "tbody",
        items.map((item) => h("tr", cells(item))),
      ),
    ),
  );
}

/** One page of a list, and links to the next and the last. `fetch(offset, limit)` gives the items. */
export async function paged(route, size, fetch) {
  const offset = Math.max(0, parseInt(route.offset) || 0);
  const fetched = await fetch(offset, size + 1);
  const items = fetched.slice(0, size);
  const link = (label, to) => h("a.button", { href: address({ ...route, offset: to }) }, label);
  const pager =
    (offset > 0 || fetched.length > size) &&
    h(
      "nav.pager",
      { "aria-label": "Pages" },
      offset > 0 && link("Previous", Math.max(0, offset - size)),
      items.length > 0 && h("span.quiet", `${number(offset + 1)} to ${number(offset + items.length)}`),
      fetched.length > size && link("Next", offset + size),
    );
  return { items, pager };
}

export const slices = (items) => (offset, limit) => items.slice(offset, offset + limit);
