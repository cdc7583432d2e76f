// The map of the mentions. A click, a drag or the arrow keys list the mentions of an area beside it.
import { h, number, setChildren, svg } from "./dom.js";
import { howMany, noun, Nouns } from "./model.js";
import { empty, hasText, heading, mentionList, sentence, typeLink } from "./pieces.js";
import { PLOT, distance, onPlot, plotLayers } from "./plot.js";
import { address } from "./route.js";

const NEARBY = 8;
const LISTED = 40;
const HOVER_RADIUS = 16;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const mapView = {
  id: "map",
  title: "Map",
  showsType: true,
  async render(app, scene) {
    const { route, model } = scene;
    const spots = (await app.source.map()).map(onPlot);
    if (!spots.length) return [heading("Map"), empty("Nothing to draw", `The pile has no ${noun()}s to show.`)];
    scene.subject = model.rows.has(route.type) ? route.type : null;
    const sample = spots.length < model.overview.mentions ? `${number(spots.length)} of ` : "";
    const lead = `${sample}${howMany(model.overview.mentions)}. Those that mean the same lie close together.`;
    const whole = scene.subject != null && h("a.button", { href: address({ view: "map" }) }, "Show all types");
    return [heading("Map", lead, whole), new Explorer(app, spots, scene.subject).element];
  },
};

class Explorer {
  constructor(app, spots, subject) {
    this.app = app;
    this.spots = spots;
    this.rings = svg("g.rings");
    this.brush = svg("rect.brush");
    this.tip = h("div.tip.card", { hidden: true });
    this.spoken = h("p.unseen", { role: "status" });
    this.list = h("section.area", { "aria-label": `${Nouns()} on the map` });
    const [dots, labels] = plotLayers(app.model, spots, subject);
    const attributes = {
      viewBox: `0 0 ${PLOT.width} ${PLOT.height}`,
      tabindex: 0,
      role: "application",
      "aria-label": `Map of the ${noun()}s. The arrow keys move between them, and Tab leads to those nearby.`,
      onpointerdown: (event) => this.#begin(event),
      onpointermove: (event) => this.#track(event),
      onpointerup: (event) => this.#finish(event),
      onpointerleave: () => (this.tip.hidden = true),
      onkeydown: (event) => this.#press(event),
    };
    this.plot = svg("svg.plot", attributes, dots, this.rings, svg("g", { "aria-hidden": true }, labels), this.brush);
    const legend = h(
      "p.legend",
      h("span.key.proposed", "new types, in strong colours"),
      h("span.key.given", "known types, muted"),
      h("span.key.none", "left over"),
    );
    this.element = h("div.atlas", h("div.card.chart", this.plot, legend, this.tip, this.spoken), this.list);
    const members = spots.filter(({ mention }) => mention.type != null && app.model.isWithin(mention.type, subject));
    this.cursor = members[0];
    if (members.length) this.#list(members, app.model.name(subject));
    else
      setChildren(
        this.list,
        empty(
          "Look closer",
          "Click a point, drag over an area, or use the arrow keys. A type chosen in the tree stands out.",
        ),
      );
  }

  #at({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.plot.getScreenCTM().inverse());
  }

  #closest(place) {
    return this.spots.toSorted((one, other) => distance(place, one) - distance(place, other));
  }

  #begin(event) {
    if (event.button) return;
    this.start = this.#at(event);
    this.plot.setPointerCapture(event.pointerId);
  }

  #track(event) {
    const place = this.#at(event);
    if (this.start) for (const pair of Object.entries(between(this.start, place))) this.brush.setAttribute(...pair);
    const [spot] = this.#closest(place);
    this.tip.hidden = Boolean(this.start) || distance(spot, place) > HOVER_RADIUS;
    if (this.tip.hidden) return;
    setChildren(
      this.tip,
      h("b", this.app.model.name(spot.mention.type)),
      hasText(spot.mention) && sentence(spot.mention),
    );
    this.tip.classList.toggle("high", place.y > PLOT.height / 2);
  }

  #finish(event) {
    if (!this.start) return;
    const [start, end] = [this.start, this.#at(event)];
    this.start = null;
    this.brush.setAttribute("width", 0);
    if (distance(start, end) < 6) return this.#visit(this.#closest(end)[0]);
    const { x, y, width, height } = between(start, end);
    const inside = this.spots.filter(
      (spot) => spot.x >= x && spot.x <= x + width && spot.y >= y && spot.y <= y + height,
    );
    this.#ring(inside);
    this.#list(inside, "In this area");
  }

  #press(event) {
    if (!(event.key in DIRECTIONS) || event.altKey) return;
    event.preventDefault();
    const [dx, dy] = DIRECTIONS[event.key];
    const from = this.cursor ?? { x: PLOT.width / 2, y: PLOT.height / 2 };
    const stride = event.shiftKey ? 80 : 8;
    const next = this.#closest(from).find(({ x, y }) => {
      const ahead = (x - from.x) * dx + (y - from.y) * dy;
      return ahead >= stride && ahead >= distance(from, { x, y }) / 2;
    });
    this.#visit(next ?? this.#closest(from)[0]);
  }

  #visit(spot) {
    this.cursor = spot;
    const nearby = [spot, ...this.#closest(spot).filter((other) => other !== spot)].slice(0, NEARBY);
    this.#ring([spot]);
    this.#list(nearby, "Here and nearby");
    setChildren(this.spoken, `${this.app.model.name(spot.mention.type)}: `, sentence(spot.mention));
  }

  #ring(spots) {
    setChildren(
      this.rings,
      spots.map(({ x, y }) => svg("circle", { cx: x, cy: y, r: spots.length > 1 ? 6 : 9 })),
    );
  }

  #list(spots, title) {
    const mentions = spots.map((spot) => spot.mention);
    const link = (mention) => typeLink(this.app, mention.type);
    const tally = [...Map.groupBy(mentions, (mention) => mention.type).values()].sort(
      (one, other) => other.length - one.length,
    );
    // A report without text has points, but no words.
    const worded = mentions.filter(hasText);
    setChildren(
      this.list,
      h(
        "div.row",
        h("h2", h("bdi", title), h("span.hint", `${number(spots.length)} on the map`)),
        this.app.picks?.allButton(mentions),
      ),
      h(
        "ul.chips",
        tally.slice(0, 8).map((group) => h("li", link(group[0]), h("span.quiet", number(group.length)))),
      ),
      worded.length > 0 && mentionList(this.app, worded.slice(0, LISTED), link),
      worded.length > LISTED && h("p.more.quiet", `and ${number(worded.length - LISTED)} more`),
    );
  }
}

const between = (one, other) => ({
  x: Math.min(one.x, other.x),
  y: Math.min(one.y, other.y),
  width: Math.abs(one.x - other.x),
  height: Math.abs(one.y - other.y),
});
