// What a person is asked of a run: each question that its judge was put, and each other answer.

import { data, isCut, original } from "../../shared/data.js";
import { disagree, isMixed } from "../cases/selection.js";

const lastAsked = ({ prompt = [], steps }) =>
  [...prompt, ...steps].findLast((entry) => entry.role === "user")?.text ?? prompt[0]?.text;

// Nobody can mark a text that the page does not hold whole.
export const questionsOf = (sample) =>
  (sample.judged ?? (sample.work ? [{ work: sample.work, task: lastAsked(sample) }] : [])).filter(
    ({ criterion, work, task }) => ![criterion, work, task].some(isCut),
  );

// Higher comes first. It owes nothing to which way a judge went, so the order gives nothing away.
function doubtOf({ criterion, verdict, confidence }, sample, cell, row) {
  const disputed = isMixed(cell) ? 0.4 : disagree(row.cells) ? 0.2 : 0;
  if (criterion) return 2 + (verdict ? 1 - (confidence ?? 1 - disputed) : 1);
  if (sample.outcome === "error") return 1;
  const known = [sample, ...(sample.checks ?? [])].map((each) => 1 - (each.confidence ?? 1));
  return Math.max(disputed, ...known);
}

// The same question of the same answer is asked once, as `models qualify` counts it once.
export function allQuestions() {
  const distinct = new Map();
  for (const row of data.rows) {
    for (const cell of row.cells) {
      for (const sample of cell.samples) {
        questionsOf(sample).forEach((asked, at) => {
          const same = `${asked.criterion} ${asked.task} ${original(asked.work).trim()}`;
          const key = JSON.stringify([row.suite, row.id, cell.column, sample.repeat, at]);
          const doubt = doubtOf(asked, sample, cell, row);
          if (!(distinct.get(same)?.doubt >= doubt))
            distinct.set(same, { key, asked, doubt, sample, cell, row });
        });
      }
    }
  }
  return [...distinct.values()].sort((a, b) => b.doubt - a.doubt);
}
