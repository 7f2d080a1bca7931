// The decision among the columns, and a card for each.

import { qualityAgainstSpeed } from "../../charts/scatter.js";
import { blockView } from "../../shared/blocks.js";
import { data } from "../../shared/data.js";
import { byId, el, fill } from "../../shared/dom.js";
import { factList, folded, quiet } from "../../shared/parts.js";
import { columnLabel } from "../columns.js";

const hasRepeats = data.rows.some((row) => row.cells.some((cell) => cell.repeats > 1));

function outcomeBar(counts) {
  const parts = Object.entries(counts).map(([outcome, count]) => {
    const part = el("span", { class: outcome });
    part.style.flexGrow = count;
    return count && part;
  });
  return el("div", { class: "bar", "aria-hidden": "true" }, parts);
}

function card(index) {
  const { counts, facts, identity, interval, rate, standing } = data.cards[index];
  return el(
    "article",
    { class: "card" },
    el(
      "div",
      { class: "title-line" },
      el("h2", {}, columnLabel(index)),
      standing && el("span", { class: `chip ${standing[0]}` }, standing[1]),
    ),
    el(
      "p",
      { class: "rate" },
      el("strong", {}, rate || "–"),
      quiet(rate ? "of cases pass" : "no case was graded"),
      rate && quiet(`(${interval})`),
    ),
    outcomeBar(counts),
    factList([...facts, identity]),
  );
}

function decisionView({ sentence, table, candidates }, isFirst) {
  const method = "In this table, a case with repeats counts by the share of them that pass.";
  const figures = el(
    "div",
    { class: "stack" },
    blockView(table),
    hasRepeats && el("p", { class: "quiet" }, method),
  );
  const details = el("div", { class: "figures" }, figures, qualityAgainstSpeed(candidates));
  return el(
    "div",
    { class: "card decision" },
    el("h2", {}, sentence),
    folded("Quality and speed", isFirst, details),
  );
}

export function showCards() {
  const ranked = data.decisions.flatMap(({ candidates }) => candidates.map((each) => each.column));
  const order = new Set([...(data.decisions.length === 1 ? ranked : []), ...data.cards.keys()]);
  fill(
    byId("decisions"),
    {},
    data.decisions.map((each, at) => decisionView(each, at === 0)),
  );
  fill(byId("cards"), {}, [...order].map(card));
}
