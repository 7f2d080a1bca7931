// The case by model grid, a page at a time.

const ROWS_ON_A_PAGE = 100;
const PREVIEW = 220;
const grid = { view: null, page: 0 };

function preview(sample, pattern) {
  const whole = text(sample?.output || sample?.calls || sample?.detail);
  const start = Math.max(0, pattern ? whole.search(pattern) - 30 : 0);
  return marked((start ? "…" : "") + whole.slice(start, start + PREVIEW), pattern);
}

function gridCell(cell, colspan) {
  if (!cell) return el("td");
  const sample = grid.view.sampleOf(cell);
  const failed = sample?.checks?.find(([outcome]) => outcome === "fail");
  const remark = joined(
    cell.repeats > 1 && `${cell.passed} of ${cell.repeats}`,
    cell.was && `was ${cell.was}`,
    SOURCES[cell.source],
    colspan > 1 && "no model",
    cell.causes ?? [],
    cell.outcome !== "pass" && failed && `expected ${text(failed[2]).slice(0, PREVIEW)}`,
  );
  return el(
    "td",
    { class: cell.outcome, colspan },
    el("div", { class: "verdict" }, badge(cell.outcome), quiet(remark)),
    el("div", { class: "preview", dir: "auto" }, preview(sample, grid.view.pattern)),
  );
}

// A case that uses no model needs no column of its own.
const spansAll = ({ cells }) => cells.length === 1 && !data.columns[cells[0].column].model;

// A row number says nothing of its case, and the end of the prompt usually does.
function lastLineAsked({ cells }) {
  const asked = text(cells[0].samples[0]?.messages?.at(-1)?.[1]).trim();
  return asked.slice(asked.lastIndexOf("\n") + 1).slice(0, PREVIEW);
}

function gridRow(row, columns) {
  const { pattern, sampleOf } = grid.view;
  const colspan = spansAll(row) ? columns.length : 1;
  const cells = spansAll(row)
    ? row.cells
    : columns.map((column) => row.cells.find((cell) => cell.column === column));
  const button = el(
    "button",
    { type: "button", class: "case", tabindex: -1, "aria-expanded": "false" },
    marked(row.id, pattern),
  );
  const about = joined(
    /^\d+$/.test(row.id) && lastLineAsked(row),
    data.suites.length > 1 && row.suite !== row.id && row.suite,
    row.tags,
    row.tier !== "stable" && row.tier,
  );
  let opened = [];
  const click = (event) => {
    const isSelectingText = event.target !== button && !getSelection().isCollapsed;
    if (isSelectingText) return;
    for (const answers of opened) answers.remove();
    opened = opened.length ? [] : answerRows(cells, colspan, sampleOf, pattern);
    line.after(...opened);
    button.setAttribute("aria-expanded", opened.length > 0);
    button.focus({ preventScroll: true });
  };
  const name = el(
    "th",
    { scope: "row" },
    button,
    el("div", { class: "quiet about", dir: "auto" }, about),
  );
  const line = el(
    "tr",
    { class: "line", click },
    name,
    cells.map((cell) => gridCell(cell, colspan)),
  );
  return line;
}

function showPage(page) {
  const { rows, column } = grid.view;
  const pages = Math.ceil(rows.length / ROWS_ON_A_PAGE);
  grid.page = Math.max(0, Math.min(page, pages - 1));
  const onPage = rows.slice(grid.page * ROWS_ON_A_PAGE, (grid.page + 1) * ROWS_ON_A_PAGE);
  const placed = onPage.every(spansAll) ? onPage : onPage.filter((row) => !spansAll(row));
  const isUsed = (index) => placed.some((row) => row.cells.some((cell) => cell.column === index));
  const columns = column ? [+column] : [...data.summaries.keys()].filter(isUsed);
  const heads = columns.map((index) => el("th", { scope: "col" }, columnLabel(index)));
  const table = byId("grid");
  table.style.setProperty("--columns", columns.length);
  table.tHead.replaceChildren(
    el("tr", {}, el("th", { scope: "col" }, rows.length ? "Case" : "No case matches."), heads),
  );
  table.tBodies[0].replaceChildren(...onPage.map((row) => gridRow(row, columns)));
  fitGrid();
  caseButtons()[0]?.setAttribute("tabindex", 0);
  byId("pager").hidden = pages < 2;
  byId("place").textContent = `Page ${number(grid.page + 1)} of ${number(pages)}`;
  byId("previous").disabled = grid.page === 0;
  byId("next").disabled = grid.page >= pages - 1;
}

// Its heads stay in view only while the grid need not scroll sideways.
function fitGrid() {
  const scroller = byId("scroller");
  scroller.classList.toggle("wide", byId("grid").offsetWidth > scroller.clientWidth + 1);
}

function showGrid(view) {
  grid.view = view;
  const all = countOf(data.rows.length, "case");
  byId("matches").textContent =
    view.rows.length === data.rows.length ? all : `${number(view.rows.length)} of ${all}`;
  showPage(0);
}

const caseButtons = () => [...byId("grid").querySelectorAll("button.case")];

// `index` counts through all the cases that match, so moving past the edge turns the page.
function focusCase(index) {
  const within = Math.max(0, Math.min(index, grid.view.rows.length - 1));
  const page = Math.floor(within / ROWS_ON_A_PAGE);
  if (page !== grid.page) showPage(page);
  caseButtons()[within % ROWS_ON_A_PAGE]?.focus();
}

function onGridKey(event) {
  let line = event.target.closest("tr");
  while (line?.classList.contains("opened")) line = line.previousElementSibling;
  const button = line?.querySelector("button.case");
  if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && button.getAttribute("aria-expanded") === "true") button.click();
  const moves = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, Home: -Infinity, End: Infinity };
  if (event.target !== button || !Object.hasOwn(moves, event.key)) return;
  event.preventDefault();
  focusCase(grid.page * ROWS_ON_A_PAGE + caseButtons().indexOf(button) + moves[event.key]);
}

// The grid is one stop for Tab: the case that last had the focus.
function onGridFocus({ target }) {
  if (!target.matches("button.case")) return;
  for (const button of caseButtons()) button.tabIndex = button === target ? 0 : -1;
}
