// Sends a decision, and says truly what became of it: saved, not saved, or not known yet.
import { remembered } from "./memory.js";

const SLOW_MS = 4000;
const LONGEST_HISTORY = 1000;
const UNKNOWN = "It is not known yet whether this was saved.";

/** The outcome. `warn` hears of a long wait, and a failure is thrown. */
export async function save(source, action, shown, options, warn) {
  let state = "Not saved yet.";
  const timer = setInterval(() => warn(`${state} Waiting for the server.`), SLOW_MS);
  try {
    // A decision that was never sent is certainly not saved.
    await source.about().catch((error) => {
      throw new Error(`Not saved. ${error.message}`);
    });
    state = UNKNOWN;
    const { identity, revision } = shown;
    remembered.tab.set("unconfirmed", { identity, revision, who: source.who, kind: action.action });
    const outcome = await source.edit(action, shown, options).catch((error) => {
      if (!error.status) throw new Error(`${UNKNOWN} The page will tell when the server is back, and so will History.`);
      remembered.tab.set("unconfirmed", null);
      throw Object.assign(error, { message: `Not saved. ${error.message}` });
    });
    remembered.tab.set("unconfirmed", null);
    return outcome;
  } finally {
    clearInterval(timer);
  }
}

/** What became of a decision whose answer never came: `{saved}` with its line of the log, if any. Else null. */
export async function confirmation(source) {
  const sent = remembered.tab.get("unconfirmed");
  if (!sent) return null;
  const [{ identity }, history] = await Promise.all([source.revision(), source.history(0, LONGEST_HISTORY)]);
  remembered.tab.set("unconfirmed", null);
  const isIt = ({ number, who, kind }) => number > sent.revision && who === sent.who && kind === sent.kind;
  return identity === sent.identity ? { saved: history.findLast(isIt) } : null;
}
