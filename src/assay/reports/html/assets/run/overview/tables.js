// The figures by slice, tag and suite, and the causes of errors. Each name opens its cases.

import { blockView, table } from "../../shared/blocks.js";
import { data } from "../../shared/data.js";
import { byId, el, fill } from "../../shared/dom.js";
import { number } from "../../shared/format.js";
import { link, withCode } from "../../shared/parts.js";

const tableCard = (title, tables) =>
  el("section", { class: "card stack", "aria-label": title }, el("h2", {}, title), tables);

export function showBreakdowns(openCases) {
  const cards = data.breakdowns.map(({ by, filter, blocks }) => {
    const open = (name) => openCases({ [filter]: filter === "slice" ? `${by}: ${name}` : name });
    return tableCard(
      `By ${by}`,
      blocks.map((block) => blockView(block, open)),
    );
  });
  fill(byId("breakdowns"), {}, cards, data.speed && tableCard("Speed", blockView(data.speed)));
}

export function showCauses(openCases) {
  const rows = data.causes.map(({ cause, samples, ofModel, remedy }) => [
    link(cause, () => openCases({ cause })),
    number(samples),
    ofModel ? "Counts as not passing" : "In no rate",
    el("p", { class: "prose" }, withCode(remedy)),
  ]);
  fill(byId("causes"), {}, table(["cause", "samples", "effect", "to do"], rows)).hidden =
    !rows.length;
}
