// Finds mentions by their words, in the whole project or in one type.
import { h, setChildren } from "../dom.js";
import { empty, heading, mentionList, paged, typeLink } from "../pieces.js";
import { address } from "../route.js";

const TYPING_PAUSE_MS = 200;

export const searchView = {
  id: "search",
  title: "Search",
  showsType: true,
  async render(app, scene) {
    const type = scene.model.rows.has(scene.route.type) ? scene.route.type : "";
    scene.subject = type || null;
    const results = h("div");
    const everywhere = h("a.button", "Search all types");
    const told = h("p.unseen", { role: "status" });
    let timer;

    async function search(route) {
      const { words = "" } = route;
      const { items, pager } = await paged(route, 50, (offset, limit) => app.source.search(words, type, offset, limit));
      if (words !== input.value) return;
      const list = [mentionList(app, items, (mention) => !type && typeLink(app, mention.type)), pager];
      setChildren(results, items.length ? list : empty("No mention found", "Try fewer words, or another type."));
      setChildren(tools, type && everywhere, app.picks.allButton(items));
      setChildren(told, `${items.length}${pager ? " or more" : ""} found`);
      everywhere.href = address({ view: "search", words });
    }

    // Only the results are drawn again, so that the field keeps its caret.
    function typed() {
      if (!input.isConnected) return;
      const route = { view: "search", type, words: input.value };
      history.replaceState(null, "", address(route));
      search(route).catch((error) => app.dock.warn(error.message));
    }

    const input = h("input", {
      type: "search",
      value: scene.route.words,
      placeholder: "Words in the sentence",
      "aria-label": "Words in the sentence",
      "data-focus": !type,
      "data-key": "words",
      oninput: () => {
        clearTimeout(timer);
        timer = setTimeout(typed, TYPING_PAUSE_MS);
      },
      onkeydown: (event) => ["Enter", "ArrowDown"].includes(event.key) && results.querySelector("input")?.focus(),
    });
    const tools = h("div.row");
    await search(scene.route);
    const title = type ? ["Mentions of ", typeLink(app, type)] : "Search";
    return [
      heading(title, "Pick mentions to give them another type, or to start a new one.", tools),
      input,
      told,
      results,
    ];
  },
};
