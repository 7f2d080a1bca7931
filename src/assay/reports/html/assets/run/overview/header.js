// The verdict, and what a reader must know to take it rightly.

import { blockView } from "../../shared/blocks.js";
import { data } from "../../shared/data.js";
import { byId, el, fill } from "../../shared/dom.js";
import { DAY, TIME, countOf, joined, moment } from "../../shared/format.js";
import { badge, withCode } from "../../shared/parts.js";

const NAMES_LISTED = 3;

function suitesInWords({ suites, failedSuites: failed, baseline }) {
  const all = countOf(suites.length, "suite");
  if (baseline || !failed.length || suites.length === 1) {
    return suites.length > NAMES_LISTED ? `a run of ${all}` : suites.join(", ");
  }
  const names = failed.length > NAMES_LISTED ? "" : `: ${failed.join(", ")}`;
  return `${failed.length} of ${all}${names}`;
}

function showBaseline({ conclusion, blocks }) {
  const title = el("strong", {}, "The baseline (A) and this run (B). ");
  const details = el(
    "div",
    { class: "stack" },
    blocks.map((block) => blockView(block)),
  );
  fill(byId("baseline"), {}, el("summary", {}, title, conclusion), details).hidden = false;
}

export function showHeader() {
  const names = suitesInWords(data);
  document.title = `${data.verdict}: ${names} · Assay`;
  fill(byId("verdict"), {}, badge(data.outcome, data.verdict), " ", names);
  byId("about").textContent = joined(
    data.counts,
    moment(data.started, { year: "numeric", ...DAY, ...TIME }),
    data.took,
    `run ${data.run}`,
    `Assay ${data.version}`,
  );
  fill(
    byId("notes"),
    {},
    data.notes.map((note) => el("li", {}, withCode(note))),
  );
  if (data.baseline) showBaseline(data.baseline);
}
