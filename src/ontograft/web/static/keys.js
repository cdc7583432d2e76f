// Turns key strokes into commands.
import { currentRoute } from "../route.js";
import { COMMANDS, perform } from "./commands.js";
import { keysAreOn, viewKey } from "./help.js";
import { answerKey } from "./questions.js";

const CHORD_MS = 1500;
const TEXT_FIELD = "textarea, select, input:not([type=checkbox], [type=radio])";

export function listenToKeys(app) {
  const byKey = new Map(Object.values(COMMANDS).map((command) => [command.key, command]));
  let goPressed = -Infinity;
  let waiting = false;

  function turnTo(view) {
    app.main.focus();
    return app.go({ view: view.id });
  }

  function commandFor({ key, ctrlKey, metaKey, shiftKey, timeStamp }) {
    if (ctrlKey || metaKey) return key.toLowerCase() === "z" && COMMANDS[shiftKey ? "redo" : "undo"];
    if (!keysAreOn()) return null;
    const going = timeStamp - goPressed < CHORD_MS;
    goPressed = key === "g" && !going ? timeStamp : -Infinity;
    if (going) {
      const view = app.views.find((one) => viewKey(one) === key);
      return view && { run: () => turnTo(view) };
    }
    const { question } = app.scene;
    const answer = question?.answers.find((_, index) => answerKey(question, index) === key);
    return answer ? { action: () => answer.action } : byKey.get(key);
  }

  addEventListener("keydown", async (event) => {
    if (!app.scene || event.altKey || event.key === "Shift" || document.querySelector("dialog[open]")) return;
    if (event.key === "Escape") return app.main.focus();
    // The field of a form that has just closed may keep the focus until the next frame.
    if (event.target.matches(TEXT_FIELD) && !event.target.closest("dialog")) return;
    const command = commandFor(event);
    if (!command) return;
    event.preventDefault();
    // A held or hasty key must not decide on what has not been shown, nor may text meant for a form that is on its way.
    const hasty = (command.action || command.decides) && (event.repeat || app.busy);
    if (hasty || waiting || (app.drawing && currentRoute().view === "search")) return;
    waiting = true;
    if (app.busy) await app.idle();
    waiting = false;
    perform(app, command);
  });
}
