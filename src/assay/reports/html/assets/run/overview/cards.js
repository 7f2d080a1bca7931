// The decision among the columns, and a card for each.

import { qualityAgainstSpeed } from "../../charts/scatter.js";
import { blockView } from "../../shared/blocks.js";
import { data } from "../../shared/data.js";
import { byId, el, fill } from "../../shared/dom.js";
import { withShortNames } from "../../shared/models.js";
import { factList, quiet } from "../../shared/parts.js";
import { columnLabel } from "../columns.js";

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
      standing && el("span", { class: `chip ${standing[0] || ""}` }, standing[1]),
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

const plotOf = ({ candidates }) => qualityAgainstSpeed(candidates);

function decisionView(decision, withPlot) {
  return el(
    "div",
    { class: "card stack decision" },
    el("h2", {}, withShortNames(decision.sentence)),
    blockView(decision.table),
    withPlot && plotOf(decision),
  );
}

// A lone decision is about the cards' own columns, so it orders them and its plot stands by them.
export function showCards() {
  const only = data.decisions.length === 1 ? data.decisions[0] : null;
  const order = new Set([
    ...(only?.candidates ?? []).map((each) => each.column),
    ...data.cards.keys(),
  ]);
  fill(
    byId("decisions"),
    {},
    data.decisions.map((each) => decisionView(each, !only)),
  );
  fill(byId("cards"), {}, [...order].map(card));
  fill(byId("plot"), {}, only && plotOf(only));
}
