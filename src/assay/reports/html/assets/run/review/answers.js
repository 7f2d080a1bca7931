// Marking a run's answers good or bad. The file is the one that `models qualify --examples` takes.

import { openMarks } from "../../review/marks.js";
import { data, original, text } from "../../shared/data.js";
import { el } from "../../shared/dom.js";
import { joined, number } from "../../shared/format.js";
import { badge, folded } from "../../shared/parts.js";
import { passage } from "../../shared/passage.js";
import { nameOf } from "../cases/answers.js";
import { checksView, judgedView, partsView } from "../cases/sample.js";
import { promptView, stepsView } from "../cases/transcript.js";
import { columnName } from "../columns.js";
import { allQuestions, hasQuestions } from "./questions.js";

const USUAL_CRITERION = "The answer does what the task asks, correctly.";
const answerMarks = openMarks(data.run);

// For answers that no judge was asked about, the person says what good means.
const ownCriterion = () => answerMarks.get("criterion").words?.trim() || USUAL_CRITERION;

function criterionInput(mark) {
  const input = ({ target }) => answerMarks.update("criterion", { words: target.value });
  const disabled = mark.value ? "" : null;
  const field = el("textarea", {
    rows: 2,
    dir: "auto",
    "aria-label": "Criterion",
    input,
    disabled,
  });
  field.value = mark.value ? mark.criterion : ownCriterion();
  return field;
}

function answerToRead({ asked, sample, row }) {
  const before = sample.steps.length > 1 && stepsView(sample.steps);
  return el(
    "div",
    { class: "stack" },
    el("h2", {}, nameOf(row)),
    promptView(sample.prompt ?? []),
    before && folded("The whole exchange", true, before),
    partsView(sample),
    asked.criterion &&
      asked.task && [el("h3", {}, "The task, as the judge is told it"), passage(text(asked.task))],
    el("h3", {}, "The answer"),
    el("div", { class: "answer" }, passage(text(asked.work))),
  );
}

function whatTheJudgeSaid({ asked, sample, cell }, mark) {
  const model = el("p", { class: "quiet" }, `The answer is from ${columnName(cell.column)}.`);
  if (!asked.criterion) return [checksView(sample.checks ?? []), model];
  const [tone, words] = !asked.verdict
    ? ["error", "The judge gave no verdict"]
    : asked.verdict === mark.value
      ? ["pass", "The judge agrees"]
      : ["fail", "The judge disagrees"];
  return [el("p", {}, badge(tone, words)), judgedView([{ ...asked, criterion: 0 }]), model];
}

function tally(marked) {
  const good = marked.filter(([, mark]) => mark.value === "pass").length;
  const judged = marked.filter(([{ asked }]) => asked.criterion);
  const agreed = judged.filter(([{ asked }, mark]) => asked.verdict === mark.value).length;
  return { good, bad: marked.length - good, judged: judged.length, agreed };
}

export const answerReview = {
  title: "Review answers",
  fileStem: "marks",
  command: (file) =>
    ["assay models qualify", data.review.judge, "--examples", file, "--all"]
      .filter(Boolean)
      .join(" "),
  marks: answerMarks,
  isEmpty: !hasQuestions,
  items: allQuestions,
  subject: answerToRead,
  question: ({ asked }, mark) => [
    el("h2", {}, "Does the answer meet this?"),
    asked.criterion
      ? el("div", { class: "criterion" }, passage(text(asked.criterion)))
      : criterionInput(mark),
  ],
  choices: ({ key, asked }) => {
    const more = () => {
      const earlier = answerMarks.get(key);
      return asked.criterion || earlier.value ? {} : { criterion: ownCriterion() };
    };
    return [
      { key: "g", label: "Good", value: "pass", tone: "pass", more },
      { key: "b", label: "Bad", value: "fail", tone: "fail", more },
    ];
  },
  outcome: whatTheJudgeSaid,
  progress(marked) {
    const { good, bad, judged, agreed } = tally(marked);
    return joined(
      `${number(good)} good, ${number(bad)} bad`,
      judged && `the judge agrees on ${number(agreed)} of ${number(judged)}`,
    );
  },
  advice(marked) {
    const { good, bad } = tally(marked);
    const { fewestBad, fewestGood } = data.review;
    const isEnough = bad >= fewestBad && good >= fewestGood;
    return `Save your marks to learn how far a judge agrees with them${
      isEnough
        ? ", and whether it qualifies."
        : `. To qualify it, mark at least ${fewestBad} bad and ${fewestGood} good.`
    }`;
  },
  line: ({ asked, row }, mark) =>
    JSON.stringify({
      criterion: asked.criterion ? original(asked.criterion) : mark.criterion,
      work: original(asked.work),
      task: original(asked.task) || undefined,
      verdict: mark.value,
      note: mark.note || undefined,
      case: nameOf(row),
    }),
};
