// Which cases the filters leave, and in what order.

import { data, hitsOf, text } from "../../shared/data.js";
import { patternOf } from "../../shared/passage.js";

const BADNESS = { fail: 3, error: 2, skip: 1, pass: 0 };

const isMixed = (cell) => cell.passed > 0 && cell.passed < cell.repeats;
export const disagree = (cells) => cells.some((cell) => cell.outcome !== cells[0].outcome);
const anyIs = (outcome) => (cells) => cells.some((cell) => cell.outcome === outcome);

export const SHOWN = new Map([
  ["", ["All outcomes", () => true]],
  ["unpassed", ["Not passing", (cells) => cells.some((cell) => cell.outcome !== "pass")]],
  ["fail", ["Failed", anyIs("fail")]],
  ["error", ["Errors", anyIs("error")]],
  ["skip", ["Skipped", anyIs("skip")]],
  ["pass", ["Passed everywhere", (cells) => cells.every((cell) => cell.outcome === "pass")]],
  ["mixed", ["Repeats disagree", (cells) => cells.some(isMixed)]],
  ["differ", ["Columns disagree", disagree]],
  ["flipped", ["Flipped since the baseline", (cells) => cells.some((cell) => cell.was)]],
]);

const sumOf = (cells, measure) => cells.reduce((sum, cell) => sum + measure(cell), 0);

export const ORDERS = new Map([
  ["", ["Failures first", (cells) => Math.max(...cells.map((cell) => BADNESS[cell.outcome]))]],
  ["suite", ["Suite order", () => 0]],
  ["slow", ["Slowest first", (cells) => sumOf(cells, (cell) => cell.samples[0]?.seconds ?? 0)]],
]);

function textsOf({ prompt = [], steps = [], checks = [], calls = [], parts = [], detail }) {
  return [
    detail,
    [...prompt, ...steps].map((each) => [each.text, each.thinking, each.calls]),
    checks.map((check) => [check.name, check.expected]),
    calls.map((call) => textsOf({ ...call, calls: [] })),
    parts.map((part) => [part.text, part.passages]),
  ].flat(Infinity);
}

// How a sample of a suite with `classify` came to have no label.
function lackOf({ label, outcome, checks = [] }) {
  if (label || outcome === "skip") return null;
  return checks.some(({ name }) => text(name) === "classify") ? "outside" : "error";
}

// What the grid needs to draw itself under the filters.
export function select(filters) {
  const { suite, column, tag, slice, cause, truth, label, unlabelled } = filters;
  const pattern = patternOf(filters.search);
  const hits = pattern && hitsOf(pattern);
  const isHit = (sample) =>
    textsOf(sample).some((index) => hits[index]) || pattern.test(sample.cause ?? "");
  const isFound = (row, cells) =>
    [`${row.suite}/${row.id}`, ...row.tags, ...row.slices].some((name) => pattern.test(name)) ||
    cells.some((cell) => cell.samples.some(isHit));
  const isAsked = (sample) =>
    (!label || sample.label === label) && (!unlabelled || lackOf(sample) === unlabelled);
  const fits = (cell) =>
    (!cause || cell.causes?.includes(cause)) &&
    (!truth || (cell.truth === truth && cell.samples.some(isAsked)));

  const [, isShown] = SHOWN.get(filters.show);
  const [, rank] = ORDERS.get(filters.order);
  const ranked = [];
  for (const row of data.rows) {
    if ((suite && row.suite !== suite) || (tag && !row.tags.includes(tag))) continue;
    if (slice && !row.slices.includes(slice)) continue;
    const cells = column ? row.cells.filter((cell) => cell.column === +column) : row.cells;
    if (cells.some(fits) && isShown(cells) && (!pattern || isFound(row, cells))) {
      ranked.push([rank(cells), row]);
    }
  }
  const rows = ranked.sort((a, b) => b[0] - a[0]).map(([, row]) => row);

  // Of a cell's repeats, show one that the filters ask for.
  const sampleOf = ({ samples }) =>
    samples.find(
      (sample) =>
        (!cause || sample.cause === cause) && isAsked(sample) && (!pattern || isHit(sample)),
    ) ?? samples[0];
  return { rows, column, pattern, sampleOf };
}
