// The questions of a run's review, the most doubtful first.

import { data, isCut } from "../../shared/data.js";
import { disagree } from "../cases/selection.js";

// Nobody can mark a text that the page does not hold whole.
const isWhole = ({ criterion, work, task }) => ![criterion, work, task].some(isCut);

function* wholeQuestions() {
  for (const row of data.rows) {
    for (const cell of row.cells) {
      for (const sample of cell.samples) {
        for (const asked of sample.questions ?? []) {
          if (isWhole(asked)) yield { key: asked.key, asked, sample, cell, row };
        }
      }
    }
  }
}

export const hasQuestions = !wholeQuestions().next().done;

const byDoubt = (a, b) =>
  (b.asked.doubt ?? 0) - (a.asked.doubt ?? 0) || disagree(b.row.cells) - disagree(a.row.cells);

// The same question of the same answer is asked once, as `models qualify` counts it once.
export function allQuestions() {
  const distinct = new Map();
  for (const question of [...wholeQuestions()].sort(byDoubt)) {
    if (!distinct.has(question.key)) distinct.set(question.key, question);
  }
  return [...distinct.values()];
}
