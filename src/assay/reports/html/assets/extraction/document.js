// A document, with every field marked where it stands.

import { data, text } from "../shared/data.js";
import { el } from "../shared/dom.js";
import { directionOf } from "../shared/passage.js";

function markedPiece([words, covering], before, source, current) {
  if (!covering.length) return text(words);
  const [field, choice] = covering.find(([each]) => each === current) ?? covering[0];
  const { state, choices } = source.fields[field];
  const { label } = data.fields[field];
  const goesOn = before?.[1].some((other) => String(other) === String([field, choice]));
  const attributes = {
    class: `${state} ${field === current ? "current" : ""}`,
    "data-field": goesOn ? null : choices.length > 1 ? `${label} ${choice + 1}` : label,
  };
  return el("mark", attributes, text(words));
}

export function documentView(source, current) {
  const { pieces = [], label, problem } = source;
  const dir = directionOf(pieces.map(([words]) => text(words)).join(""));
  const marks = pieces.map((piece, at) => markedPiece(piece, pieces[at - 1], source, current));
  const sheet = el("div", { class: "text code sheet", dir }, marks);
  requestAnimationFrame(() => {
    const first = sheet.querySelector(".current");
    if (first) sheet.scrollTop = first.offsetTop - sheet.clientHeight / 2;
  });
  return el(
    "div",
    { class: "stack" },
    el("h2", {}, label),
    problem && el("p", { class: "problem" }, problem),
    sheet,
  );
}
