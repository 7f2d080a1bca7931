// The top of the page: the verdict, each model's figures, the baseline and the causes.

const NAMES_LISTED = 3;
const AGAINST_FIRST = {
  better: "Better than",
  worse: "Worse than",
  "cannot tell": "Not shown to differ from",
};

function countsInWords(counts) {
  const present = Object.entries(counts).filter(([, count]) => count);
  return present.map(([outcome, count]) => `${number(count)} ${outcome}`).join(", ");
}

function suitesInWords({ suites, failedSuites: failed, baseline }) {
  const all = countOf(suites.length, "suite");
  if (baseline || !failed.length || suites.length === 1) {
    return suites.length > NAMES_LISTED ? `a run of ${all}` : suites.join(", ");
  }
  const names = failed.length > NAMES_LISTED ? "" : `: ${failed.join(", ")}`;
  return `${failed.length} of ${all}${names}`;
}

function showHeader() {
  const names = suitesInWords(data);
  document.title = `${data.verdict}: ${names} · Assay`;
  fill(byId("verdict"), {}, [badge(data.outcome, data.verdict), " ", names]);
  byId("about").textContent = joined(
    countsInWords(data.counts),
    moment(data.started, true),
    data.seconds && duration(data.seconds),
    `run ${data.run}`,
    `Assay ${data.version}`,
  );
  fill(
    byId("notes"),
    {},
    data.notes.map((note) => el("li", {}, note)),
  );
}

function outcomeBar(counts) {
  const parts = Object.entries(counts).map(([outcome, count]) => {
    const part = el("span", { class: outcome });
    part.style.flexGrow = count;
    return count && part;
  });
  return el("div", { class: "bar", "aria-hidden": "true" }, parts);
}

function summaryCard(summary, index) {
  const { against, counts, interval, rate, score, seconds, tokensIn, tokensOut } = summary;
  const first = data.columns.findIndex((column) => column.model);
  const rateLine = interval
    ? [el("strong", {}, percent(rate)), quiet(`of cases pass (${percentRange(interval)})`)]
    : [el("strong", {}, "–"), quiet("no case was graded")];
  const costs = joined(
    countsInWords(counts),
    score != null && `score ${Number(score.toPrecision(3))}`,
    seconds != null && `${duration(seconds)} a sample`,
    tokensOut && `${number(tokensIn)} tokens in, ${number(tokensOut)} out`,
  );
  return el(
    "article",
    { class: "card" },
    el("div", { class: "title-line" }, el("h2", {}, columnLabel(index)), quiet(summary.identity)),
    el("p", { class: "rate" }, rateLine),
    outcomeBar(counts),
    el("p", { class: "quiet" }, costs),
    against && el("p", {}, `${AGAINST_FIRST[against.verdict]} ${columnName(first)}`),
    against && el("p", { class: "quiet" }, `Samples passing: ${against.words}`),
  );
}

function block({ text: heading, lines, header, rows }) {
  if (heading) return el("h2", {}, heading);
  if (lines) return lines.map((line) => el("p", {}, line));
  return rows.length && plainTable(header, rows);
}

function showBaseline({ conclusion, blocks }) {
  const title = el("strong", {}, "The baseline (A) and this run (B). ");
  const parts = [el("summary", {}, title, conclusion), el("div", {}, blocks.map(block))];
  fill(byId("baseline"), {}, parts).hidden = false;
}

function showCauses(onChoose) {
  const rows = data.causes.map(({ cause, samples, ofModel, remedy }) => [
    el("button", { type: "button", class: "link", click: () => onChoose(cause) }, cause),
    number(samples),
    ofModel ? "Counts as not passing" : "In no rate",
    withCode(remedy),
  ]);
  byId("causes").hidden = !rows.length;
  byId("causes").append(plainTable(["Cause", "Samples", "Effect", "To do"], rows));
}

function showOverview(onChooseCause) {
  showHeader();
  fill(byId("summaries"), {}, data.summaries.map(summaryCard));
  if (data.baseline) showBaseline(data.baseline);
  showCauses(onChooseCause);
}
