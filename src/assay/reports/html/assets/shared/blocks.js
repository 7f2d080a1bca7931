// Tables and lines, as Python describes them for the terminal too.

import { el } from "./dom.js";
import { withShortNames } from "./models.js";
import { badge, link } from "./parts.js";

const FIGURE = /^[-+\d]/;

function styled([whole, style]) {
  const words = withShortNames(whole);
  if (style === "dim") return el("span", { class: "quiet" }, words);
  if (style === "bold") return el("strong", {}, words);
  return style ? badge(style, words.toLowerCase()) : el("bdi", {}, words);
}

const spansOf = (spans) => spans.map((span, at) => [at > 0 && " ", styled(span)]);
const wordsOf = (spans) => spans.map(([words]) => words).join(" ");

export function table(header, rows, attributesOf = () => ({})) {
  const cells = (tag, row, more) =>
    el(
      "tr",
      {},
      row.map((cell, at) => el(tag, { ...attributesOf(at), ...more }, cell)),
    );
  const head = el("thead", {}, cells("th", header, { scope: "col" }));
  const body = el(
    "tbody",
    {},
    rows.map((row) => cells("td", row)),
  );
  return el("div", { class: "plain", tabindex: 0 }, el("table", {}, head, body));
}

// With `linked`, each cell of the first column that has a heading calls it with its words.
export function blockView({ heading, lines, header, rows }, linked) {
  if (heading) return el("h3", {}, heading);
  if (lines) return lines.map((line) => el("p", {}, spansOf(line)));
  const holdsFigures = header.map((_, at) =>
    rows.every((row) => !row[at].length || (row[at].length === 1 && FIGURE.test(wordsOf(row[at])))),
  );
  const named = linked ? header.findIndex((name) => name.length) : -1;
  const cell = (spans, at) =>
    at === named && spans.length
      ? link(spansOf(spans), () => linked(wordsOf(spans)))
      : spansOf(spans);
  return table(
    header.map(spansOf),
    rows.map((row) => row.map(cell)),
    (at) => ({ class: holdsFigures[at] && at !== named ? "figure" : null }),
  );
}
