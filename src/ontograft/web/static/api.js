// The project, as the server gives it. Addresses are relative, so each carries the page's token.
import { remembered } from "./memory.js";

export const QUEUE_LENGTH = 50;
const NO_ANSWER = 0;
export const CONFLICT = 409;
const FORBIDDEN = 403;
const PING_TIMEOUT_MS = 8000;
const RESTART = "If it was stopped, run “ontograft review” again and open its new address.";

class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function request(path, query = {}, options = {}) {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, options).catch(() => null);
  if (!response) throw new Refusal(`The server does not answer. ${RESTART}`, NO_ANSWER);
  if (response.ok) return response;
  if (response.status === FORBIDDEN) throw new Refusal("The server was restarted. Open its new address.", FORBIDDEN);
  const explained = response.headers.get("content-type") === "application/json";
  throw new Refusal(explained ? (await response.json()).error : await response.text(), response.status);
}

const read = async (path, query, options) => (await request(path, query, options)).json();

const post = (path, content) =>
  read(path, {}, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(content) });

export class Source {
  #cache = new Map();
  /** The reviewer's name. Two tabs may have different ones. */
  who = remembered.tab.get("reviewer") ?? remembered.browser.get("reviewer");

  /** The server answers this even while it is busy with the project. */
  about = () => read("about", {}, { signal: AbortSignal.timeout(PING_TIMEOUT_MS) });
  revision = () => read("revision");
  evidence = (type) => this.#cached("evidence", { type });
  queue = () => this.#cached("queue", { limit: QUEUE_LENGTH });
  audit = () => this.#cached("audit");
  map = () => this.#cached("map");
  parts = (type, by, words = "") => this.#cached("parts", { type, by, words });
  conflicts = async () => (await this.queue()).filter((question) => question.kind === "conflict");
  /** Without those that the project no longer has. */
  excerpts = async (ids) => (ids.length ? post("excerpts", { ids }) : []);
  leftovers = (offset, limit) => read("leftovers", { offset, limit });
  history = (offset, limit) => read("history", { offset, limit });
  search = (words, type, offset, limit) => read("search", { words, type, offset, limit });
  suggestions = () => read("suggestions", { who: this.who });
  draw = (type) => read("draw", { type, who: this.who });
  export = async (options) => (await request("export", options)).blob();

  async overview() {
    const { identity, overview } = await read("overview", { who: this.who });
    this.#cache.clear();
    return { ...overview, identity };
  }

  /** `shown` is the overview that the curator had before them. */
  edit(action, shown, options) {
    return post("edit", { action, identity: shown.identity, seen: shown.revision, who: this.who, ...options });
  }

  /** An answer holds until the next overview. */
  #cached(path, query) {
    const key = JSON.stringify([path, query]);
    if (!this.#cache.has(key)) {
      const answer = read(path, query);
      answer.catch(() => this.#cache.delete(key));
      this.#cache.set(key, answer);
    }
    return this.#cache.get(key);
  }
}
