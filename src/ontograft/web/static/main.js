// Starts the review page.
import { emergingView } from "../emerging.js";
import { historyView } from "../history.js";
import { leftoversView } from "../leftovers.js";
import { mapView } from "../map.js";
import { empty } from "../pieces.js";
import { typesView } from "../types.js";
import { Source } from "./api.js";
import { enableDragging } from "./drag.js";
import { listenToKeys } from "./keys.js";
import { auditView, queueView } from "./questions.js";
import { Review } from "./review.js";
import { searchView } from "./search.js";

const views = [queueView, typesView, emergingView, auditView, mapView, leftoversView, searchView, historyView];
const source = new Source();
try {
  const app = new Review(source, views, await source.about());
  listenToKeys(app);
  enableDragging(app);
  await app.start();
} catch (error) {
  document.body.replaceChildren(empty("The project cannot be shown", error.message));
}
