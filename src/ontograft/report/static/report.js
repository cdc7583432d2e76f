// Starts the read-only report, on the snapshot that its file holds.
import { emergingView } from "./emerging.js";
import { historyView } from "./history.js";
import { leftoversView } from "./leftovers.js";
import { mapView } from "./map.js";
import { badge, slices } from "./pieces.js";
import { Shell } from "./shell.js";
import { typesView } from "./types.js";

const snapshot = JSON.parse(document.getElementById("snapshot").textContent);
const evidence = new Map(snapshot.evidence.map((one) => [one.type.id, one]));
const source = {
  omissions: snapshot.omissions,
  overview: () => snapshot.overview,
  evidence: (id) => evidence.get(id),
  map: () => snapshot.points,
  conflicts: () => snapshot.conflicts,
  leftovers: slices(snapshot.leftovers),
  history: slices(snapshot.history),
};
const views = [
  typesView,
  emergingView,
  mapView,
  snapshot.leftovers.length && leftoversView,
  snapshot.history.length && historyView,
];
const app = new Shell(source, views.filter(Boolean), snapshot.overview.types[0].name);
app.controls.append(badge("read-only report", "retired"));
app.refresh();
