// The list of keys.
import { h } from "../dom.js";
import { Nouns } from "../model.js";
import { openDialog } from "./dialog.js";
import { remembered } from "./memory.js";

export const keysAreOn = () => remembered.browser.get("keys") ?? true;

export const viewKey = (view) => view.id[0];

export function showKeys(app, commands) {
  const caps = (key) => (/[A-Z]/.test(key) ? ["Shift", key.toLowerCase()] : [key]);
  const group = (name) =>
    commands.filter((one) => one.group === name).map(({ key, help, label }) => [caps(key), help ?? label]);
  const groups = {
    "The type on view": group("type"),
    Anywhere: [[["1", "2", "…"], "Give the answer that shows it"], ...group("general")],
    [Nouns()]: group("mentions"),
    "Go to": app.views.map((view) => [["g", viewKey(view)], view.title]),
  };
  const entry = ([keys, meaning]) =>
    h(
      "div",
      h(
        "dt",
        keys.map((key) => h("kbd", key)),
      ),
      h("dd", meaning),
    );
  const lists = Object.entries(groups).map(([title, entries]) =>
    h("section", h("h3", title), h("dl", entries.map(entry))),
  );
  const onchange = (event) => remembered.browser.set("keys", event.target.checked);
  const toggle = h("label.choice", h("input", { type: "checkbox", checked: keysAreOn(), onchange }), "Use these keys");
  openDialog({ title: "Keys", size: "broad", body: h("div.keys", lists), aside: toggle });
}
