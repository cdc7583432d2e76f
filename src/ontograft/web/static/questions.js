// The queue and the audit: one question at a time, with its evidence, and the others beside it.
import { counted, h, number } from "../dom.js";
import { typeSheet } from "../evidence.js";
import { isOpen } from "../model.js";
import { badge, empty, heading, mentionList, typeLink } from "../pieces.js";
import { address } from "../route.js";
import { QUEUE_LENGTH } from "./api.js";
import { keyButton, singleClick } from "./buttons.js";
import { COMMANDS, VERDICTS } from "./commands.js";

const MENTIONS_SHOWN = 6;
const RAIL_LENGTH = 50;
const KINDS = {
  conflict: "Conflict",
  disagreement: "Disagreement",
  proposal: "Proposal",
  record: "Doubtful record",
  word: "Doubtful word",
  mixed: "Two things in one",
  twins: "Alike types",
  unused: "Unused type",
  label: "Doubtful label",
};

const verdictOf = ({ types: [id] }, action) =>
  VERDICTS.includes(action.action) && action.id === id ? action.action : null;

/** The key that an answer shows, and the only one that gives it: its number, or the letter that a verdict always has. */
export function answerKey(question, index) {
  const verdict = verdictOf(question, question.answers[index].action);
  return verdict ? COMMANDS[verdict].key : index < 9 ? String(index + 1) : null;
}

export function answerButtons(app, question, keyed) {
  const {
    kind,
    types: [id],
    answers,
  } = question;
  const verdict = (action) => verdictOf(question, action);
  const button = ({ label, action }, index) => {
    const onclick = singleClick(() => app.attempt(action));
    // In a conflict neither side is the likely one.
    return keyButton(
      label,
      keyed ? answerKey(question, index) : null,
      { onclick },
      index || kind === "conflict" ? "" : "primary",
    );
  };
  const others =
    kind === "proposal" ? VERDICTS.filter((one) => !answers.some(({ action }) => verdict(action) === one)) : [];
  const row = app.model.rows.get(id);
  return h(
    "div.row.answers",
    { role: "group", "aria-label": "Answers" },
    answers.map(button),
    others.map((one) => app.button(one, { row })),
  );
}

/** `ifNone` makes what is shown when no question is open. */
async function render(app, scene, questions, { title, cut, ifNone }) {
  const interruption = app.place.interruption(scene.view.id, questions);
  if (interruption) {
    scene.questions = questions;
    const next = keyButton("Go on", "j", { onclick: () => app.place.step(app, 1) }, "primary");
    const notice = h(
      "div.card.question",
      h("h1", interruption.title),
      h("p", interruption.news),
      h("div.row.answers", next),
    );
    return [h("div.asked", notice), rail(app, scene, title)];
  }
  if (!questions.length) return ifNone();
  const index = app.place.find(scene.view.id, questions);
  const question = questions[index];
  Object.assign(scene, { questions, question });
  const [subject] = question.types;
  const [mentions, sheet] = await Promise.all([
    app.source.excerpts(question.kind === "proposal" ? [] : question.mentions.slice(0, MENTIONS_SHOWN)),
    scene.model.rows.has(subject) && typeSheet(app, scene, subject, "h2"),
  ]);
  const position = `${index + 1} of ${number(questions.length)}${cut ? "+" : ""}`;
  const step = (label, by, key) =>
    keyButton(label, key, { "data-key": label, onclick: () => app.place.step(app, by) }, "plain");
  const card = h(
    `div.card.question.${question.kind}`,
    h(
      "div.row",
      badge(KINDS[question.kind] ?? question.kind, question.kind === "proposal" ? "proposed" : "warning"),
      h("span.quiet.position", position),
      questions.length > 1 && [step("Previous", -1, "k"), step("Next", 1, "j")],
    ),
    h("h1", question.title),
    h("p.quiet", question.reason),
    mentions.length > 0 && mentionList(app, mentions, (mention) => typeLink(app, mention.type)),
    answerButtons(app, question, true),
  );
  return [h("div.asked", card, sheet), rail(app, scene, title)];
}

function entry(model, { kind, title, types: [id] }) {
  const row = model.rows.get(id);
  const lines =
    kind === "proposal"
      ? [row.name, `${number(row.total || row.labelled)} under ${model.name(row.parent)}`]
      : [title, KINDS[kind] ?? kind];
  return [h("span", lines[0]), h("span.quiet", lines[1])];
}

function rail(app, { questions, question }, title) {
  const first = Math.max(0, Math.min(questions.indexOf(question) - 5, questions.length - RAIL_LENGTH));
  const item = (one, index) =>
    h(
      "li",
      h(
        "button",
        { tabindex: -1, "aria-current": one === question, onclick: () => app.place.turnTo(app, first + index) },
        entry(app.model, one),
      ),
    );
  return h(
    "aside.rail",
    { "aria-label": "Questions" },
    title,
    h("ol", questions.slice(first, first + RAIL_LENGTH).map(item)),
  );
}

function progress({ overview }) {
  const open = overview.types.filter(isOpen).length;
  const done = overview.types.filter((row) => row.standing === "accepted").length + overview.set_aside.length;
  if (!open && !done) return h("h2", "Most useful first");
  const label = `${number(done)} of ${counted(open + done, "proposal")} decided`;
  return h("header", h("h2", label), h("progress", { value: done, max: open + done, "aria-label": label }));
}

const link = (view, label) => h("a.button", { href: address({ view }) }, label);

export const queueView = {
  id: "queue",
  title: "Queue",
  count: (app) => app.model.overview.types.filter(isOpen).length,
  async render(app, scene) {
    const questions = await app.source.queue();
    const { reviewed, leftovers } = scene.model.overview;
    const ifNone = () => [
      heading("Queue"),
      empty(
        "Nothing is waiting",
        "No proposal or question is open.",
        app.button("export", { primary: true }),
        leftovers > 0 && link("leftovers", "See the leftovers"),
        !reviewed && app.button("reviewed"),
      ),
    ];
    return render(app, scene, questions, {
      title: progress(scene.model),
      cut: questions.length === QUEUE_LENGTH,
      ifNone,
    });
  },
};

export const auditView = {
  id: "audit",
  title: "Audit",
  async render(app, scene) {
    const questions = await app.source.audit();
    const advice =
      "The audit looks for known types that hold two things, double another or go unused, and for wrong labels.";
    const title = h("h2", `${counted(questions.length, "finding")} on the given tree`);
    return render(app, scene, questions, {
      title,
      ifNone: () => [heading("Audit"), empty("No finding is open", advice)],
    });
  },
};
