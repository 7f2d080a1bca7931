// An opened case: what was asked, then each column's answer, side by side.

import { linkTo } from "../../shared/address.js";
import { el, refill } from "../../shared/dom.js";
import { badge, folded, picker, quiet } from "../../shared/parts.js";
import { columnLabel, columnName } from "../columns.js";
import { sampleView } from "./sample.js";
import { promptView } from "./transcript.js";

const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export const nameOf = (row) => `${row.suite}/${row.id}`;

function repeatButton({ repeat, cause, outcome }) {
  const words = `Repeat ${repeat}: ${cause ?? outcome}`;
  return [{ class: outcome, title: words, "aria-label": words }, badge(outcome, String(repeat))];
}

function cellView(cell, first, sharedPrompt, pattern) {
  if (!first) return null;
  const holder = el("div", { class: "sample stack" });
  const show = (sample) => {
    const isOwn = sample.prompt && !isSame(sample.prompt, sharedPrompt);
    const own = isOwn && promptView(sample.prompt, pattern);
    refill(holder, own && folded("Prompt", true, own), sampleView(sample, pattern));
  };
  const inOrder = [...cell.samples].sort((a, b) => a.repeat - b.repeat);
  const repeats = picker(
    `Repeats on ${columnName(cell.column)}`,
    inOrder,
    first,
    repeatButton,
    show,
  );
  return el(
    "div",
    { class: "stack" },
    el("div", { class: "narrow-only" }, columnLabel(cell.column)),
    cell.repeats > 1 && el("div", { class: "repeats" }, repeats, quiet(cell.note)),
    holder,
  );
}

function permalink(row) {
  const href = linkTo({ case: nameOf(row) });
  const click = (event) => {
    if (!navigator.clipboard) return;
    event.preventDefault();
    navigator.clipboard.writeText(href).then(
      () => refill(event.target, "Link copied"),
      () => location.assign(href),
    );
  };
  return el("a", { href, click }, "Copy link");
}

// The rows that open under a case. `cells` has a gap where the case did not run.
export function answerRows(row, cells, colspan, { sampleOf, pattern }) {
  const asked = cells.map((cell) => cell && sampleOf(cell)?.prompt).filter(Boolean);
  const shared = asked.every((prompt) => isSame(prompt, asked[0])) ? asked[0] : null;
  const line = (side, ...content) =>
    el("tr", { class: "opened" }, el("th", { scope: "row" }, side), content);
  const answers = cells.map((cell) =>
    el("td", { colspan }, cell && cellView(cell, sampleOf(cell), shared, pattern)),
  );
  const prompt =
    shared && el("td", { colspan: cells.length * colspan }, promptView(shared, pattern));
  return prompt
    ? [line(permalink(row), prompt), line(null, answers)]
    : [line(permalink(row), answers)];
}
