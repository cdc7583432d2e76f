// An overview, indexed for look-up.
import { counted } from "./dom.js";

export const isOpen = (row) => row.standing === "proposed" || row.standing === "deferred";
export const isNew = (row) => isOpen(row) || row.standing === "accepted";
export const isLive = (row) => isNew(row) || row.standing === "given";
export const commonTriggers = (row) =>
  row.triggers
    .slice(0, 4)
    .map(([word]) => word)
    .join(", ");

let unit = "trigger";
export const hasRecords = () => unit === "record";
/** What the project on view calls one event. */
export const noun = () => (hasRecords() ? "record" : "mention");
export const Nouns = () => (hasRecords() ? "Records" : "Mentions");
export const howMany = (count) => counted(count, noun());
export const triggersTitle = () => (hasRecords() ? "Key words" : "Triggers");

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

/** The rows whose name or id has the text, in any case and without accents: exact matches first, then beginnings. */
export function matching(rows, text) {
  const wanted = folded(text);
  const rank = (row) => {
    const [name, id] = [folded(row.name), folded(row.id ?? "")];
    const tests = [name === wanted || id === wanted, name.startsWith(wanted), name.includes(wanted)];
    return [...tests, id.includes(wanted)].indexOf(true);
  };
  const ranked = Map.groupBy(rows, rank);
  return { exact: ranked.get(0) ?? [], all: [0, 1, 2, 3].flatMap((level) => ranked.get(level) ?? []) };
}

export class Model {
  constructor(overview) {
    unit = overview.unit;
    this.overview = overview;
    this.root = overview.types[0];
    this.rows = new Map([...overview.types, ...overview.set_aside].map((row) => [row.id, row]));
    this.children = new Map(overview.types.map((row) => [row.id, []]));
    for (const row of overview.types) this.children.get(row.parent)?.push(row);
  }

  name(id) {
    return id == null ? "No type" : (this.rows.get(id)?.name ?? id);
  }

  /** The rows above a type, from the root down. */
  ancestors(id) {
    const above = [];
    for (let row = this.rows.get(id); (row = this.rows.get(row?.parent));) above.push(row);
    return above.reverse();
  }

  isWithin(id, branch) {
    return id === branch || this.ancestors(id).some((row) => row.id === branch);
  }
}
