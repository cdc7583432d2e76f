// All that is known of one type: its facts, its mentions, and the types that it might be confused with.
import { h, number, percent } from "./dom.js";
import { commonTriggers, isLive, isOpen, noun, Nouns, triggersTitle } from "./model.js";
import { badge, bar, brief, mentionList, section, trend, typeLink } from "./pieces.js";
import { address } from "./route.js";

const CHILDREN_SHOWN = 60;

/** The most similar first, without those that have nothing in common with the type. */
export const bySimilarity = (nearest) =>
  nearest.filter(({ similarity }) => similarity > 0).toSorted((one, other) => other.similarity - one.similarity);

/** Fetches the evidence, and makes the type the scene's subject. `title` is the tag for its name. */
export async function typeSheet(app, scene, id, title = "h1") {
  const row = scene.model.rows.get(id);
  const evidence = isLive(row) || row.standing === "rejected" ? await app.source.evidence(id) : null;
  Object.assign(scene, { subject: id, evidence });
  const children = scene.model.children.get(id) ?? [];
  return h(
    "article.sheet",
    identity(app, row, title),
    app.tools?.(row, scene.question),
    facts(app, row, evidence),
    row.triggers.length > 0 &&
      h(
        "ul.chips",
        { "aria-label": triggersTitle() },
        row.triggers.map(([word, count]) => h("li", h("bdi", word), h("span.quiet", number(count)))),
      ),
    h(
      "div.columns",
      h(
        "div",
        children.length > 0 && section("Types below it", null, childList(app, children)),
        evidence && examples(app, evidence),
      ),
      h("div", evidence && neighbours(app, evidence)),
    ),
  );
}

function identity(app, row, title) {
  const path = app.model.ancestors(row.id).map((above) => h("li", typeLink(app, above.id)));
  return h(
    "header",
    path.length > 0 && h("ol.path", { "aria-label": "Under" }, path),
    h(
      "div.row",
      h(`${title}.title`, h("bdi", row.name)),
      row.standing !== "given" && badge(row.standing),
      row.weak && isOpen(row) && badge("weak name", "warning"),
      row.id !== row.name && h("code.quiet", row.id),
    ),
    h("p.definition", { dir: "auto" }, row.definition ?? h("span.quiet", "No definition.")),
    row.replaced_by &&
      h("p", row.standing === "merged" ? "Merged into " : "Replaced by ", typeLink(app, row.replaced_by), "."),
  );
}

function facts(app, row, evidence) {
  const { documents, sources } = row;
  const precision = evidence?.precision;
  const { periods } = app.model.overview;
  const beside = (value, remark) => [value, h("span.hint", remark)];
  const known = {
    [Nouns()]:
      row.arrived && row.arrived < row.size ? beside(number(row.size), `${number(row.arrived)} new`) : number(row.size),
    "In the branch": row.total > row.size && number(row.total),
    Labelled: row.labelled && number(row.labelled),
    Documents: documents && number(documents),
    Sources: sources && number(sources),
    "Confidence in its place": isOpen(row) && row.confidence != null && percent(row.confidence),
    "First seen": periods.length > 1 && row.trend.first_seen,
    Trend: row.size && trend(row.trend, periods),
    Precision:
      precision &&
      beside(
        percent(precision.share),
        `${precision.right} of ${precision.asked}; 95% interval ${percent(precision.low)} to ${percent(precision.high)}`,
      ),
  };
  const agreements = (evidence?.agreements ?? []).map(({ reviewers, shared, agreed, kappa }) => [
    `Agreement of ${reviewers.join(" and ")}`,
    beside(`${agreed} of ${shared}`, kappa != null && `Cohen's kappa ${kappa.toFixed(2)}`),
  ]);
  const pairs = [...Object.entries(known).filter(([, value]) => value), ...agreements];
  return h(
    "dl.facts",
    pairs.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

function examples(app, { type, typical, borderline }) {
  const all = h("a", { href: address({ view: "search", type: type.id }) }, `All of its ${noun()}s`);
  return [
    typical.length > 0 && section("Typical", "nearest to the type's centre", mentionList(app, typical)),
    borderline.length > 0 && section("Borderline", "the least certain", mentionList(app, borderline)),
    app.source.search && isLive(type) && type.total + type.labelled > 0 && h("p.more", all),
  ];
}

function neighbours(app, { type, nearest, likely_parents }) {
  const card = ({ id, similarity, examples }) =>
    h(
      "div.card.neighbour",
      h("h3.row", typeLink(app, id), meter(similarity, "Similarity")),
      examples.length > 0 && mentionList(app, examples.slice(0, 2).map(brief)),
    );
  const cards = bySimilarity(nearest).map(card);
  const parents = isOpen(type) ? likely_parents.filter(([id, share]) => id !== type.parent && share >= 0.005) : [];
  const parent = ([id, share]) => h("li.row", typeLink(app, id), meter(share, "Probability"));
  return [
    cards.length > 0 && section("Nearest types", "by similarity", cards),
    parents.length > 0 && section("Other likely parents", null, h("ul.card.roll", parents.map(parent))),
  ];
}

const meter = (value, title) => h("span.meter", { title }, bar(value), value.toFixed(2));

function childList(app, children) {
  const item = (row) =>
    h("li.row", typeLink(app, row.id), h("span.quiet.words", commonTriggers(row)), row.total > 0 && number(row.total));
  const rest = children.length - CHILDREN_SHOWN;
  return h(
    "ul.card.roll",
    children.slice(0, CHILDREN_SHOWN).map(item),
    rest > 0 && h("li.quiet", `and ${number(rest)} more`),
  );
}
