// A case's line in the grid, which opens to its answers.

import { address, record } from "../../shared/address.js";
import { data, text } from "../../shared/data.js";
import { el } from "../../shared/dom.js";
import { howSure, joined } from "../../shared/format.js";
import { badge, button, quiet } from "../../shared/parts.js";
import { directionOf, marked } from "../../shared/passage.js";
import { columnLabel } from "../columns.js";
import { answerRows, nameOf } from "./answers.js";

const PREVIEW = 220;
const SOURCES = { reused: "reused", regraded: "regraded", tape: "from a tape" };

// A case that uses no model needs no column of its own.
export const spansAll = ({ cells }) => cells.length === 1 && !data.columns[cells[0].column].model;

function preview(sample, pattern) {
  const whole = text(sample?.preview || sample?.detail);
  const start = Math.max(0, pattern ? whole.search(pattern) - 30 : 0);
  const shown = (start ? "…" : "") + whole.slice(start, start + PREVIEW);
  return el("div", { class: "preview", dir: directionOf(shown) }, marked(shown, pattern));
}

function gridCell(cell, colspan, { sampleOf, pattern }) {
  if (!cell) return el("td");
  const sample = sampleOf(cell);
  const failed = sample?.checks?.find(({ outcome }) => outcome === "fail");
  const judged = failed ?? sample?.checks?.find(({ confidence }) => confidence);
  const remark = joined(
    cell.repeats > 1 && `${cell.passed} of ${cell.repeats}`,
    cell.was && `was ${cell.was}`,
    SOURCES[cell.source],
    colspan > 1 && "no model",
    cell.causes ?? [],
    howSure(sample?.confidence ?? judged?.confidence),
    cell.outcome !== "pass" && failed && `expected ${text(failed.expected).slice(0, PREVIEW)}`,
  );
  return el(
    "td",
    { class: cell.outcome, colspan },
    data.cards.length > 1 && el("div", { class: "narrow-only quiet" }, columnLabel(cell.column)),
    el("div", { class: "verdict" }, badge(cell.outcome), quiet(remark)),
    preview(sample, pattern),
  );
}

// A row number says nothing of its case, and the end of the prompt usually does.
function lastLineAsked({ cells }) {
  const asked = text(cells[0].samples[0]?.prompt?.at(-1)?.text).trim();
  return asked.slice(asked.lastIndexOf("\n") + 1).slice(0, PREVIEW);
}

export function caseLine(row, columns, view) {
  const colspan = spansAll(row) ? columns.length : 1;
  const cells = spansAll(row)
    ? row.cells
    : columns.map((column) => row.cells.find((cell) => cell.column === column));
  const opener = button(
    { class: "case", tabindex: -1, "aria-expanded": "false" },
    marked(row.id, view.pattern),
  );
  const about = joined(
    /^\d+$/.test(row.id) && lastLineAsked(row),
    data.suites.length > 1 && row.suite !== row.id && row.suite,
    row.tags,
    row.tier !== "stable" && row.tier,
  );
  let opened = [];
  const click = (event) => {
    const isSelectingText = event.target !== opener && !getSelection().isCollapsed;
    if (isSelectingText) return;
    for (const answers of opened) answers.remove();
    opened = opened.length ? [] : answerRows(row, cells, colspan, view);
    line.after(...opened);
    opener.setAttribute("aria-expanded", opened.length > 0);
    opener.focus({ preventScroll: true });
    record({ ...address, case: opened.length ? nameOf(row) : "" });
  };
  const remarks = el("div", { class: "quiet about", dir: directionOf(about), title: about }, about);
  const line = el(
    "tr",
    { class: "line", click },
    el("th", { scope: "row" }, opener, remarks),
    cells.map((cell) => gridCell(cell, colspan, view)),
  );
  return line;
}
