// An extraction's page: a row for each document, whose values open where they stand.

import { enterReview, reviewItems, setUpReview } from "../review/reviewer.js";
import { address, follow, go } from "../shared/address.js";
import { table } from "../shared/blocks.js";
import { data, hitsOf, text } from "../shared/data.js";
import { byId, el, fill, listen, refill } from "../shared/dom.js";
import { countOf, joined, number } from "../shared/format.js";
import { paged } from "../shared/pager.js";
import { badge, button } from "../shared/parts.js";
import { passage, patternOf } from "../shared/passage.js";
import { setUpTheme } from "../shared/theme.js";
import { fieldMarks, fieldReview, keyOf } from "./review.js";
import { stateBadge } from "./states.js";
import { asTyped } from "./typing.js";

const isSettled = (source) => ["proven", "settled"].includes(source.status);

function valueCell(source, at, pattern) {
  const [field, key] = [source.fields[at], keyOf(source, at)];
  if (!source.sha256) return passage(text(field.shown));
  const { value } = fieldMarks.get(key);
  const isPending = value !== undefined && field.state === "doubt";
  const click = () => enterReview(reviewItems().findIndex((item) => item.key === key));
  return button(
    { class: `value ${field.state}`, click },
    passage(isPending ? asTyped(value) : text(field.shown), pattern),
    isPending
      ? badge("person", "marked, not yet recorded")
      : field.state !== "proven" && stateBadge(field),
  );
}

function showDocuments(page = 0) {
  if (address.review) return;
  const pattern = patternOf(address.search);
  const hits = pattern && hitsOf(pattern);
  const isFound = ({ label, fields, pieces = [] }) =>
    pattern.test(label) ||
    fields.some(({ shown }) => hits[shown]) ||
    pieces.some(([words]) => hits[words]);
  const found = data.documents.filter((source) => !pattern || isFound(source));
  found.sort((a, b) => isSettled(a) - isSettled(b));
  const rows = paged(found, page, showDocuments).map((source) => [
    [
      el("strong", {}, source.label),
      source.problem && el("p", { class: "problem prose" }, source.problem),
    ],
    ...data.fields.map((_, at) => valueCell(source, at, pattern)),
  ]);
  refill(byId("documents"), table(["document", ...data.fields.map(({ label }) => label)], rows));
  const all = countOf(data.documents.length, "document");
  byId("matches").textContent = pattern ? `${number(found.length)} of ${all}` : all;
}

setUpTheme();
document.title = `${data.name} · Assay`;
byId("verdict").textContent = `Extraction: ${data.name}`;
byId("about").textContent = joined(data.counts, `Assay ${data.version}`);
fill(
  byId("notes"),
  {},
  data.notes.map((note) => el("li", {}, note)),
);
byId("search").value = address.search ?? "";
setUpReview(fieldReview);
follow(showDocuments);

listen("search", "input", ({ target }) => go({ search: target.value }));
listen("skip", "click", () => byId("documents").querySelector("button")?.focus());
