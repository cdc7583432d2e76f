// The mentions that fit no type.
import { h } from "./dom.js";
import { howMany, noun } from "./model.js";
import { empty, heading, mentionList, paged, typeLink } from "./pieces.js";

export const leftoversView = {
  id: "leftovers",
  title: "Leftovers",
  count: (app) => app.model.overview.leftovers,
  async render(app, { route, model }) {
    const total = model.overview.leftovers;
    if (!total) return [heading("Leftovers"), empty("Nothing is left over", `Every ${noun()} has a type.`)];
    const { items, pager } = await paged(route, 50, app.source.leftovers);
    const mentions = items.map((item) => item.mention);
    const remark = (_, index) => {
      const { nearest, rejected } = items[index];
      const links = [
        nearest && ["nearest: ", typeLink(app, nearest)],
        rejected && ["was in ", typeLink(app, rejected)],
      ];
      return (
        links.some(Boolean) &&
        h(
          "span.remarks",
          links.map((link) => link && h("span", link)),
        )
      );
    };
    const advice = app.picks ? " Pick some to give them a type, or to start a new one." : "";
    return [
      heading("Leftovers", `${howMany(total)} without a type.${advice}`, app.picks?.allButton(mentions)),
      mentionList(app, mentions, remark),
      pager,
    ];
  },
};
