// A button that shows its key.
import { h } from "../dom.js";

export function keyButton(label, key, attributes, kind = "") {
  const cap =
    key &&
    h(
      "kbd",
      { "aria-hidden": true },
      key.replace(/[A-Z]/, (letter) => `⇧${letter.toLowerCase()}`),
    );
  const shortcut = key?.replace(/[A-Z]/, "Shift+$&");
  return h(`button.${kind}`, { type: "button", "aria-keyshortcuts": shortcut, ...attributes }, label, cap);
}

/** The second click of a double click would land on the next question. */
export const singleClick = (act) => (event) => event.detail < 2 && act();
