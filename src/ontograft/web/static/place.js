// Where the curator is in each list of questions. An answered question leaves its list, and the next takes its place.
import { remembered } from "./memory.js";

const wording = (question) => question && JSON.stringify([question.title, question.answers]);

export class Place {
  #places = remembered.tab.get("places") ?? {};
  #decided = [];
  #pinned = null;

  /** The position of the question to show. */
  find(view, questions) {
    const { key, index } = this.#places[view] ?? { index: 0 };
    const same = questions.findIndex((question) => question.key === key);
    const position = same >= 0 ? same : index < questions.length ? index : 0;
    this.#remember(view, questions[position].key, position);
    return position;
  }

  /** Someone else has changed the project, and a key may be on its way that was meant for the question on view. */
  pin({ view, question }, news) {
    if (question) this.#pinned = { view: view.id, key: question.key, wording: wording(question), news };
    else if (this.#pinned) this.#pinned.news = news;
  }

  /** What to say in place of a question, if the pinned one has gone or changed. That lasts until the curator goes on. */
  interruption(view, questions) {
    const pinned = this.#pinned;
    const current = questions.find((question) => question.key === pinned?.key);
    if (pinned?.view !== view || wording(current) === pinned.wording) return (this.#pinned = null);
    return { title: current ? "This question has changed" : "This question is no longer open", news: pinned.news };
  }

  turnTo(app, index) {
    this.#pinned = null;
    this.#remember(app.scene.view.id, app.scene.questions[index]?.key, index);
    return app.show();
  }

  step(app, by) {
    const { questions, question } = app.scene;
    if (question) return this.turnTo(app, (questions.indexOf(question) + by + questions.length) % questions.length);
    this.#pinned = null;
    return app.show();
  }

  after({ action }, { view, question }) {
    const place = this.#places[view.id] ?? {};
    this.#pinned = null;
    if (action === "undo") place.key = this.#decided.pop() ?? place.key;
    else this.#decided.push(question?.key);
    if (action === "defer") place.key = null;
  }

  #remember(view, key, index) {
    this.#places[view] = { key, index };
    remembered.tab.set("places", this.#places);
  }
}
