// The questions of a run's review, the most doubtful first.

import { data, isCut, original, text } from "../../shared/data.js";
import { disagree } from "../cases/selection.js";

// Nobody can mark a text that the page does not hold whole.
const isWhole = ({ criterion, work, task }) => ![criterion, work, task].some(isCut);

function* wholeQuestions() {
  for (const row of data.rows) {
    for (const cell of row.cells) {
      for (const sample of cell.samples) {
        for (const [at, asked] of (sample.questions ?? []).entries()) {
          const key = JSON.stringify([row.suite, row.id, cell.column, sample.repeat, at]);
          if (isWhole(asked)) yield { key, asked, sample, cell, row };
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
    const { criterion, task, work } = question.asked;
    const same = JSON.stringify([text(criterion).trim(), task, original(work).trim()]);
    if (!distinct.has(same)) distinct.set(same, question);
  }
  return [...distinct.values()];
}
