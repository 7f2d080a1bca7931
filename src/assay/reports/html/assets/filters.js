// Which cases are shown, and in what order. The choice is kept in the address, so it can be sent.

const FILTERS = ["search", "show", "suite", "column", "tag", "cause", "order"];
const BADNESS = { fail: 3, error: 2, skip: 1, pass: 0 };

const anyIs = (outcome) => (cells) => cells.some((cell) => cell.outcome === outcome);
const SHOWN = new Map([
  ["", ["All outcomes", () => true]],
  ["unpassed", ["Not passing", (cells) => cells.some((cell) => cell.outcome !== "pass")]],
  ["fail", ["Failed", anyIs("fail")]],
  ["error", ["Errors", anyIs("error")]],
  ["skip", ["Skipped", anyIs("skip")]],
  ["pass", ["Passed everywhere", (cells) => cells.every((cell) => cell.outcome === "pass")]],
  [
    "mixed",
    ["Repeats disagree", (cells) => cells.some((c) => c.passed > 0 && c.passed < c.repeats)],
  ],
  ["differ", ["Columns disagree", (cells) => cells.some((c) => c.outcome !== cells[0].outcome)]],
  ["flipped", ["Flipped since the baseline", (cells) => cells.some((cell) => cell.was)]],
]);

const sumOf = (cells, measure) => cells.reduce((sum, cell) => sum + measure(cell), 0);
const ORDERS = new Map([
  ["", ["Failures first", (cells) => Math.max(...cells.map((cell) => BADNESS[cell.outcome]))]],
  ["suite", ["Suite order", () => 0]],
  ["slow", ["Slowest first", (cells) => sumOf(cells, (cell) => cell.samples[0]?.seconds ?? 0)]],
]);

function offer(id, everything, choices) {
  const options = [["", everything], ...choices].map(([value, label]) =>
    el("option", { value }, label),
  );
  fill(byId(id), {}, options).hidden = choices.length < (["suite", "column"].includes(id) ? 2 : 1);
}

function setUpFilters() {
  const named = (names) => names.map((name) => [name, name]);
  const labelled = (entries) => entries.slice(1).map(([value, [label]]) => [value, label]);
  const occurs = ([, [, test]]) => data.rows.some((row) => test(row.cells));
  offer("show", SHOWN.get("")[0], labelled([...SHOWN].filter(occurs)));
  offer("suite", "All suites", named(data.suites));
  offer(
    "column",
    "All columns",
    data.summaries.map((_, index) => [index, columnName(index)]),
  );
  offer("tag", "All tags", named([...new Set(data.rows.flatMap((row) => row.tags))].sort()));
  offer("cause", "Any cause", named(data.causes.map(({ cause }) => cause)));
  offer("order", ORDERS.get("")[0], labelled([...ORDERS]));
}

const readFilters = () => Object.fromEntries(FILTERS.map((id) => [id, byId(id).value]));

function setFilters(values) {
  for (const id of FILTERS) {
    byId(id).value = values[id] ?? "";
    if (byId(id).selectedIndex === -1) byId(id).value = "";
  }
}

function textsOf(sample) {
  const checks = (sample.checks ?? []).map(([, , expected]) => expected);
  const said = (sample.messages ?? []).map(([, content]) => content);
  return [sample.output, sample.calls, sample.reasoning, sample.detail, ...checks, ...said];
}

// What the grid needs to draw itself under the filters.
function select({ search, show, suite, column, tag, cause, order }) {
  const words = search
    .trim()
    .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .replace(/\s+/g, "\\s+");
  const pattern = words ? new RegExp(words, "iu") : null;
  const hits =
    pattern &&
    data.texts.map((stored) =>
      pattern.test(typeof stored === "string" ? stored : `${stored[0]}\0${stored[2]}`),
    );
  const isHit = (sample) => textsOf(sample).some((index) => hits[index]);
  const isFound = (row, cells) =>
    [`${row.suite}/${row.id}`, ...row.tags].some((name) => pattern.test(name)) ||
    cells.some((cell) => cell.samples.some(isHit));

  const [, isShown] = SHOWN.get(show);
  const [, rank] = ORDERS.get(order);
  const ranked = [];
  for (const row of data.rows) {
    if ((suite && row.suite !== suite) || (tag && !row.tags.includes(tag))) continue;
    const cells = column ? row.cells.filter((cell) => cell.column === +column) : row.cells;
    if (!cells.length || !isShown(cells) || (pattern && !isFound(row, cells))) continue;
    if (!cause || cells.some((cell) => cell.causes?.includes(cause)))
      ranked.push([rank(cells), row]);
  }
  const rows = ranked.sort((a, b) => b[0] - a[0]).map(([, row]) => row);

  // Of a cell's repeats, show one that the filters ask for.
  const sampleOf = ({ samples }) =>
    samples.find((sample) => (!cause || sample.cause === cause) && (!pattern || isHit(sample))) ??
    samples[0];
  return { rows, column, pattern, sampleOf };
}
