// Moves a type that is dragged onto another in the tree.
import { isLive } from "../model.js";

export function enableDragging(app) {
  const { list } = app.tree;
  const lineAt = (event) => event.target.closest?.(".line");
  let dragged = null;
  app.tree.draggable = true;

  function mark(target) {
    list.querySelector(".target")?.classList.remove("target");
    target?.classList.add("target");
  }

  function targetOf(event) {
    const row = dragged && app.model.rows.get(lineAt(event)?.dataset.type);
    return row && isLive(row) && row.id !== dragged.parent && !app.model.isWithin(row.id, dragged.id) ? row : null;
  }

  function hover(event) {
    const target = targetOf(event);
    mark(target && lineAt(event));
    if (target) event.preventDefault();
  }

  list.addEventListener("dragstart", (event) => {
    dragged = app.model.rows.get(lineAt(event)?.dataset.type);
    event.dataTransfer.effectAllowed = "move";
    event.dataTransfer.setData("application/x-ontograft-type", dragged.id);
    // On the row itself: one that has scrolled out of the document no longer reaches the list.
    event.target.addEventListener("dragend", () => mark((dragged = null)), { once: true });
  });
  list.addEventListener("dragenter", hover);
  list.addEventListener("dragover", hover);
  list.addEventListener("dragleave", (event) => list.contains(event.relatedTarget) || mark(null));
  list.addEventListener("drop", (event) => {
    const target = targetOf(event);
    event.preventDefault();
    if (target) app.attempt({ action: "move", id: dragged.id, parent: target.id });
  });
}
