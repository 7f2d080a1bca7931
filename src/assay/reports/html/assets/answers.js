// A case in full: what was asked, then each model's answer and checks, side by side.

const MOST_MARKS = 200;
const SOURCES = { reused: "reused", regraded: "regraded", tape: "from a tape" };

function marked(whole, pattern) {
  if (!pattern) return [whole];
  const parts = [];
  let done = 0;
  for (const found of whole.matchAll(new RegExp(pattern, "giu"))) {
    if (parts.length >= 2 * MOST_MARKS) break;
    parts.push(whole.slice(done, found.index), el("mark", {}, found[0]));
    done = found.index + found[0].length;
  }
  return [...parts, whole.slice(done)];
}

const passage = (index, pattern) => el("pre", { dir: "auto" }, marked(text(index), pattern));

function conversation(messages, pattern) {
  const turns = messages.map(([role, said]) => [
    el("dt", {}, text(role)),
    el("dd", {}, passage(said, pattern)),
  ]);
  return el("dl", { class: "conversation" }, turns);
}

function checkLine([outcome, name, expected], pattern) {
  return el(
    "li",
    { class: outcome },
    badge(outcome),
    el("span", {}, el("code", {}, text(name)), " ", marked(text(expected), pattern)),
  );
}

function folded(title, isOpen, content) {
  return el("details", { open: isOpen ? "" : null }, el("summary", {}, title), content);
}

function sampleView(sample, sharedMessages, pattern) {
  const { cause, checks = [], messages } = sample;
  const holdsMatch = (index) => pattern?.test(text(index));
  const remedy = cause && data.causes.find((known) => known.cause === cause).remedy;
  const failedFirst = [...checks].sort((a, b) => (a[0] === "pass") - (b[0] === "pass"));
  const isOwnPrompt = messages && String(messages) !== String(sharedMessages);
  return [
    isOwnPrompt &&
      folded("Prompt", messages.flat().some(holdsMatch), conversation(messages, pattern)),
    sample.reasoning &&
      folded("Reasoning", holdsMatch(sample.reasoning), passage(sample.reasoning, pattern)),
    sample.output && el("div", { class: "answer" }, passage(sample.output, pattern)),
    sample.calls && folded("Tool calls", true, passage(sample.calls, pattern)),
    sample.pruned && el("p", { class: "quiet" }, "The text of this sample has been pruned."),
    (cause || sample.detail) &&
      el(
        "p",
        { class: "problem" },
        el("code", {}, cause),
        " ",
        marked(text(sample.detail), pattern),
        remedy && el("span", { class: "quiet remedy" }, withCode(remedy)),
      ),
    el(
      "ul",
      { class: "checks" },
      failedFirst.map((check) => checkLine(check, pattern)),
    ),
    el(
      "p",
      { class: "quiet" },
      joined(
        sample.score && `score ${sample.score}`,
        duration(sample.seconds),
        sample.tokensOut &&
          `${number(sample.tokensIn ?? 0)} tokens in, ${number(sample.tokensOut)} out`,
        `seed ${sample.seed}`,
      ),
    ),
  ];
}

function cellView(cell, first, sharedMessages, pattern) {
  const holder = el("div", { class: "sample" });
  const show = (sample) => {
    holder.replaceChildren();
    if (sample) fill(holder, {}, sampleView(sample, sharedMessages, pattern));
  };
  show(first);
  if (cell.repeats === 1) return holder;
  const inOrder = [...cell.samples].sort((a, b) => a.repeat - b.repeat);
  const options = inOrder.map((sample) => {
    const label = `Repeat ${sample.repeat}: ${sample.cause ?? sample.outcome}`;
    return el("option", { selected: sample === first ? "" : null }, label);
  });
  const change = (event) => show(inOrder[event.target.selectedIndex]);
  const picker = el(
    "select",
    { "aria-label": `Repeat on ${columnName(cell.column)}`, change },
    options,
  );
  return [el("p", { class: "repeats" }, picker, quiet(cell.note)), holder];
}

// The rows that open under a case. `cells` has a gap where the case did not run.
function answerRows(cells, colspan, sampleOf, pattern) {
  const asked = cells
    .filter(Boolean)
    .map((cell) => sampleOf(cell)?.messages)
    .filter(Boolean);
  const shared = asked.every((messages) => String(messages) === String(asked[0])) ? asked[0] : null;
  const row = (title, ...content) =>
    el("tr", { class: "opened" }, el("th", { scope: "row", class: "quiet" }, title), content);
  const answers = cells.map((cell) =>
    el("td", { colspan }, cell && cellView(cell, sampleOf(cell), shared, pattern)),
  );
  return [
    shared &&
      row("Prompt", el("td", { colspan: cells.length * colspan }, conversation(shared, pattern))),
    row("Answer", answers),
  ].filter(Boolean);
}
