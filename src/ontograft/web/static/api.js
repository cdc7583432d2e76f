// The project, as the server gives it. Addresses are relative, so each carries the page's token.

export const QUEUE_LENGTH = 50;
const GONE =
  "The server does not answer. Your decisions are saved: run “ontograft review” again, and open its new address.";

class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function request(path, query = {}, options = {}) {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, options).catch(() => null);
  // A server that was started again has another token.
  if (!response || response.status === 403) throw new Refusal(GONE, 0);
  if (response.ok) return response;
  const explained = response.headers.get("content-type") === "application/json";
  throw new Refusal(explained ? (await response.json()).error : await response.text(), response.status);
}

const read = async (path, query) => (await request(path, query)).json();

export class Source {
  #kept = new Map();

  about = () => read("about");
  revision = () => read("revision");
  evidence = (type) => this.#keep("evidence", { type });
  queue = () => this.#keep("queue", { limit: QUEUE_LENGTH });
  audit = () => this.#keep("audit");
  map = () => this.#keep("map");
  parts = (type, by) => this.#keep("parts", { type, by });
  conflicts = async () => (await this.queue()).filter((question) => question.kind === "conflict");
  excerpts = (ids) =>
    ids.length
      ? this.#keep(
          "excerpts",
          ids.map((id) => ["id", id]),
        )
      : [];
  leftovers = (offset, limit) => read("leftovers", { offset, limit });
  history = (offset, limit) => read("history", { offset, limit });
  search = (words, type, offset, limit) => read("search", { words, type, offset, limit });
  draw = (type) => read("draw", { type });
  export = async (options) => (await request("export", options)).blob();

  async overview() {
    const { identity, overview } = await read("overview");
    this.#kept.clear();
    return { ...overview, identity };
  }

  /** `shown` is the overview that the curator had before them. */
  async edit(action, shown, options) {
    const body = JSON.stringify({ action, identity: shown.identity, seen: shown.revision, ...options });
    return (
      await request("edit", {}, { method: "POST", headers: { "content-type": "application/json" }, body })
    ).json();
  }

  /** An answer holds until the next overview. */
  #keep(path, query) {
    const key = JSON.stringify([path, query]);
    if (!this.#kept.has(key)) {
      const answer = read(path, query);
      answer.catch(() => this.#kept.delete(key));
      this.#kept.set(key, answer);
    }
    return this.#kept.get(key);
  }
}
