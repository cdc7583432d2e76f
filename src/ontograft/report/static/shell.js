// The frame of the page and the report: the bar, the tree, and the view that the address names.
import { h, number, setChildren, svg } from "./dom.js";
import { Model } from "./model.js";
import { empty } from "./pieces.js";
import { address, currentRoute } from "./route.js";
import { Tree } from "./tree.js";

const logo = () =>
  svg(
    "svg.logo",
    { viewBox: "0 0 24 24", "aria-hidden": true },
    svg("rect", { width: 24, height: 24, rx: 6 }),
    svg("path", { d: "M9 19V6m0 9c4 0 7-2 7-6" }),
    svg("circle", { cx: 16, cy: 8, r: 2.5 }),
  );

/**
 * A view is `{id, title, render(app, scene), count?(app)}`, and the first is the one to start on. A scene is what is on
 * the screen: its `route` and `model`, and whatever its view adds, such as `subject`, the type that it is about.
 */
export class Shell {
  scene = null;
  #drawing = null;

  constructor(source, views, name) {
    this.source = source;
    this.views = views;
    this.name = name;
    this.tree = new Tree(this);
    this.nav = h("nav.views", { "aria-label": "Views" });
    this.controls = h("div.row.controls");
    this.main = h("main", { tabindex: -1 });
    this.stage = h("div.stage", this.main);
    const skip = h("button.skip", { onclick: () => this.main.focus() }, "Skip to the content");
    const brand = h("div.brand", logo(), h("b", "ontograft"), h("bdi.quiet", name));
    this.treeToggle = h("button.fold", { "aria-expanded": false, onclick: () => this.unfoldTree() }, "Tree");
    document.body.append(
      skip,
      h("header.bar", brand, this.treeToggle, this.nav, this.controls),
      this.tree.element,
      this.stage,
    );
    addEventListener("popstate", () => this.show());
  }

  get drawing() {
    return this.#drawing !== null;
  }

  /** On a narrow screen the tree is folded away until it is asked for. */
  unfoldTree(open = this.treeToggle.ariaExpanded !== "true") {
    this.treeToggle.ariaExpanded = open;
  }

  async refresh() {
    this.model = new Model(await this.source.overview());
    await this.show();
  }

  go(route, { replace = false } = {}) {
    history[replace ? "replaceState" : "pushState"](null, "", address(route));
    return this.show();
  }

  /** Turn to a type, in the present view if that can show one. */
  select(type, options) {
    return this.go({ view: this.scene?.view.showsType ? this.scene.view.id : "types", type }, options);
  }

  async show() {
    const route = currentRoute();
    const view = this.views.find(({ id }) => id === route.view) ?? this.views[0];
    const scene = { route: { ...route, view: view.id }, view, model: this.model, subject: null };
    this.main.setAttribute("aria-busy", true);
    const drawing = (this.#drawing = view
      .render(this, scene)
      .catch((error) => empty("This cannot be shown", error.message)));
    const content = await drawing;
    // A slow view must not replace one that was asked for later.
    if (drawing !== this.#drawing) return;
    this.#drawing = null;
    this.present(scene, content);
    this.main.removeAttribute("aria-busy");
  }

  async drawn() {
    while (this.#drawing) await this.#drawing;
  }

  present(scene, content) {
    const before = this.scene;
    const focused = document.activeElement;
    const stayed =
      before?.view === scene.view && before.subject === scene.subject && before.route.offset === scene.route.offset;
    const top = stayed ? this.main.scrollTop : 0;
    this.scene = scene;
    setChildren(this.main, h(`div.view.${scene.view.id}`, content));
    this.main.scrollTop = top;
    setChildren(
      this.nav,
      this.views.map((view) => this.#tab(view)),
    );
    this.tree.show(scene.model, scene.subject);
    document.title = `${scene.view.title} · ${this.name} · ontograft`;
    const wanted = before?.view !== scene.view && this.main.querySelector("[data-focus]");
    if (wanted) wanted.focus();
    else if (!focused.isConnected || focused === document.body) {
      const counterpart =
        stayed && [...this.main.querySelectorAll("[data-key]")].find((one) => one.dataset.key === focused.dataset.key);
      (counterpart || this.main).focus({ preventScroll: true });
    }
  }

  #tab(view) {
    const count = view.count?.(this);
    const attributes = { href: address({ view: view.id }), "aria-current": view === this.scene.view ? "page" : null };
    return h("a", attributes, view.title, Boolean(count) && h("span.count", number(count)));
  }
}
