// A suite with `classify`: its scores, then one column's mistakes and coverage.

import { accuracyAgainstCoverage } from "../../charts/scatter.js";
import { blockView, table } from "../../shared/blocks.js";
import { data } from "../../shared/data.js";
import { byId, el, fill, refill } from "../../shared/dom.js";
import { number } from "../../shared/format.js";
import { link, picker } from "../../shared/parts.js";
import { columnLabel } from "../columns.js";
import { confusionMatrix } from "./matrix.js";

function worstPairs(pairs, open) {
  const rows = pairs.map(([truth, label, count]) => [
    truth,
    link(label, () => open({ truth, label })),
    number(count),
  ]);
  return rows.length && table(["truth", "was taken for", "times"], rows);
}

function classifiedSuite({ suite, blocks, columns }, openCases) {
  const details = el("div", { class: "stack" });
  const show = ({ column, labels, worst, coverage }) => {
    const open = (filters) => openCases({ suite, column: String(column), ...filters });
    const beside = [worstPairs(worst, open), accuracyAgainstCoverage(coverage, column)];
    refill(details, confusionMatrix(labels, open), el("div", { class: "pair" }, beside));
  };
  const draw = ({ column }) => [{}, columnLabel(column)];
  return el(
    "section",
    { class: "card stack" },
    el("h2", {}, `Labels of ${suite}`),
    el(
      "div",
      { class: "pair" },
      blocks.map((block) => blockView(block)),
    ),
    picker("Matrix of", columns, columns[0], draw, show),
    details,
  );
}

export function showClassified(openCases) {
  fill(
    byId("labels"),
    {},
    data.classified.map((each) => classifiedSuite(each, openCases)),
  );
}
