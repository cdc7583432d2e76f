// An overview, indexed for look-up.

export const isOpen = (row) => row.standing === "proposed" || row.standing === "deferred";
export const isNew = (row) => isOpen(row) || row.standing === "accepted";
export const isLive = (row) => isNew(row) || row.standing === "given";
export const commonTriggers = (row) =>
  row.triggers
    .slice(0, 4)
    .map(([word]) => word)
    .join(", ");

export class Model {
  constructor(overview) {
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
