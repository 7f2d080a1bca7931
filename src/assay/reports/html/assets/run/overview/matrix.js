// The confusion matrix. A cell opens its cases.

import { el } from "../../shared/dom.js";
import { countOf, number } from "../../shared/format.js";
import { button, link } from "../../shared/parts.js";

const MOST_LABELS = 100;
const LABELS_UPRIGHT = 8;
const SCORE_NAMES = ["precision", "recall", "F1", "samples"];

const rightOf = ({ name, answers }) => answers.find(([said]) => said === name)?.[1] ?? 0;

function mostMistaken(labels) {
  const mistakes = (label) => label.support - rightOf(label);
  const kept = new Set([...labels].sort((a, b) => mistakes(b) - mistakes(a)).slice(0, MOST_LABELS));
  return labels.filter((label) => kept.has(label));
}

// Each column has its heading, its count in a row, and the filter that finds those samples.
function answerColumns(labels) {
  const others = [
    ["(outside)", (label) => label.outside, { unlabelled: "outside" }],
    ["(error)", (label) => label.errors, { unlabelled: "error" }],
  ];
  return [
    ...labels.map(({ name }) => [
      name,
      (label) => label.answers.find(([said]) => said === name)?.[1],
      { label: name },
    ]),
    ...others.filter(([, countIn]) => labels.some(countIn)),
  ];
}

function matrixCell(label, [said, countIn, filter], open) {
  const count = countIn(label);
  if (!count) return el("td");
  const words = `${label.name} answered ${said}: ${countOf(count, "sample")}`;
  const click = () => open({ truth: label.name, ...filter });
  const tone = filter.label === label.name ? "pass" : "fail";
  const cell = el(
    "td",
    { class: tone },
    button({ title: words, "aria-label": words, click }, number(count)),
  );
  cell.style.setProperty("--share", count / label.support);
  return cell;
}

export function confusionMatrix(all, open) {
  const labels = mostMistaken(all);
  const columns = answerColumns(labels);
  const heading = (name, kind) => el("th", { scope: "col", class: kind }, el("span", {}, name));
  const isDense = labels.length > LABELS_UPRIGHT;
  // The counts come first, so that a phone shows them, unless they would push the scores far away.
  const inOrder = (counts, scores) => (isDense ? [scores, counts] : [counts, scores]);
  const head = el(
    "tr",
    {},
    heading("answer →\ntruth ↓"),
    inOrder(
      columns.map(([name]) => heading(name, "said")),
      SCORE_NAMES.map((name) => heading(name, "score")),
    ),
  );
  const rows = labels.map((label) =>
    el(
      "tr",
      {},
      el(
        "th",
        { scope: "row" },
        link(label.name, () => open({ truth: label.name })),
      ),
      inOrder(
        columns.map((column) => matrixCell(label, column, open)),
        label.scores.map((score) => el("td", { class: "score" }, score)),
      ),
    ),
  );
  const attributes = { class: isDense ? "dense" : null, "aria-label": "Confusion matrix" };
  return [
    el(
      "div",
      { class: "matrix" },
      el("table", attributes, el("thead", {}, head), el("tbody", {}, rows)),
    ),
    labels.length < all.length &&
      el(
        "p",
        { class: "quiet" },
        `These are the ${MOST_LABELS} labels with the most mistakes, of ${number(all.length)}.`,
      ),
  ];
}
