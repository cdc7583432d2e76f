// Finds mentions by their words, in the whole project or in one branch.
import { h, setChildren } from "../dom.js";
import { howMany, noun, Nouns } from "../model.js";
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
    const told = h("p.total.quiet", { role: "status" });
    let timer;

    async function search(route) {
      const { words = "" } = route;
      let total;
      const { items, pager } = await paged(route, 50, async (offset, limit) => {
        const matches = await app.source.search(words, type, offset, limit);
        total = matches.total;
        return matches.mentions;
      });
      if (words !== input.value) return;
      const list = [mentionList(app, items, (mention) => mention.type !== type && typeLink(app, mention.type)), pager];
      setChildren(results, items.length ? list : empty(`No ${noun()} found`, "Try fewer words, or another type."));
      setChildren(tools, type && everywhere, app.picks.allButton(items));
      setChildren(told, `${howMany(total)} found`);
      everywhere.href = address({ view: "search", words });
    }

    // Only the results are drawn again, so that the field keeps its caret.
    function typed() {
      const route = { view: "search", type, words: input.value };
      history.replaceState(null, "", address(route));
      clearTimeout(timer);
      const later = () => input.isConnected && search(route).catch((error) => app.dock.warn(error.message));
      timer = setTimeout(later, TYPING_PAUSE_MS);
    }

    const input = h("input", {
      type: "search",
      value: scene.route.words,
      placeholder: 'Whole words, or "a phrase"',
      "aria-label": "Words in the text",
      "data-focus": !type,
      "data-key": "words",
      oninput: typed,
      onkeydown: (event) => ["Enter", "ArrowDown"].includes(event.key) && results.querySelector("input")?.focus(),
    });
    const tools = h("div.row");
    await search(scene.route);
    const title = type
      ? [`${Nouns()} of `, typeLink(app, type), scene.model.children.get(type)?.length > 0 && " and below"]
      : "Search";
    return [heading(title, "Pick some to give them another type, or to start a new one.", tools), input, told, results];
  },
};
