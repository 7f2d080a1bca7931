// The grid of cases by columns, a page at a time, and moving through it by keyboard.

import { data } from "../../shared/data.js";
import { byId, el, isShortcut, listen, refill } from "../../shared/dom.js";
import { countOf, number } from "../../shared/format.js";
import { ROWS_ON_A_PAGE, paged } from "../../shared/pager.js";
import { columnLabel } from "../columns.js";
import { nameOf } from "./answers.js";
import { caseLine, spansAll } from "./line.js";

const MOVES = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, Home: -Infinity, End: Infinity };
const grid = { view: null, page: 0 };

const caseButtons = () => [...byId("grid").querySelectorAll("button.case")];

function showPage(page) {
  const { rows, column } = grid.view;
  grid.page = page;
  const onPage = paged(rows, page, (to) => focusCase(to * ROWS_ON_A_PAGE));
  const placed = onPage.every(spansAll) ? onPage : onPage.filter((row) => !spansAll(row));
  const isUsed = (index) => placed.some((row) => row.cells.some((cell) => cell.column === index));
  const columns = column ? [+column] : [...data.cards.keys()].filter(isUsed);
  const heads = ["Case", ...columns.map(columnLabel)].map((name) =>
    el("th", { scope: "col" }, name),
  );
  const { style, tHead, tBodies } = byId("grid");
  style.setProperty("--columns", columns.length);
  refill(tHead, rows.length && el("tr", {}, heads));
  refill(
    tBodies[0],
    onPage.map((row) => caseLine(row, columns, grid.view)),
  );
  caseButtons()[0]?.setAttribute("tabindex", 0);
  byId("no-match").hidden = rows.length > 0;
}

export function showGrid(view) {
  grid.view = view;
  const all = countOf(data.rows.length, "case");
  byId("matches").textContent =
    view.rows.length === data.rows.length ? all : `${number(view.rows.length)} of ${all}`;
  showPage(0);
}

// `index` counts through all the cases that match, so moving past the edge turns the page.
export function focusCase(index) {
  const within = Math.max(0, Math.min(index, grid.view.rows.length - 1));
  const page = Math.floor(within / ROWS_ON_A_PAGE);
  if (page !== grid.page) showPage(page);
  const opener = caseButtons()[within % ROWS_ON_A_PAGE];
  opener?.focus();
  return opener;
}

export function openCase(name) {
  const index = grid.view.rows.findIndex((row) => nameOf(row) === name);
  if (index < 0) return;
  const opener = focusCase(index);
  if (opener.getAttribute("aria-expanded") === "false") opener.click();
  // The charts above are drawn in the next frames, and move it down.
  requestAnimationFrame(() => requestAnimationFrame(() => opener.closest("tr").scrollIntoView()));
}

function onGridKey(event) {
  let line = event.target.closest("tr");
  while (line?.classList.contains("opened")) line = line.previousElementSibling;
  const opener = line?.querySelector("button.case");
  if (!opener || !isShortcut(event)) return;
  if (event.key === "Escape" && opener.getAttribute("aria-expanded") === "true") opener.click();
  if (event.target !== opener || !Object.hasOwn(MOVES, event.key)) return;
  event.preventDefault();
  focusCase(grid.page * ROWS_ON_A_PAGE + caseButtons().indexOf(opener) + MOVES[event.key]);
}

export function setUpGrid() {
  listen("grid", "keydown", onGridKey);
  // The grid is one stop for Tab: the case that last had the focus.
  listen("grid", "focusin", ({ target }) => {
    if (!target.matches("button.case")) return;
    for (const opener of caseButtons()) opener.tabIndex = opener === target ? 0 : -1;
  });
  // Its heads stay in view only while it need not scroll sideways.
  const fit = new ResizeObserver(() => {
    const isWide = byId("grid").offsetWidth > byId("scroller").clientWidth + 1;
    byId("scroller").classList.toggle("wide", isWide);
  });
  for (const id of ["grid", "report"]) fit.observe(byId(id));
}
