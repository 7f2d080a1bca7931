// What Python wrote into the page. Each long text is kept once, and named by its number.

import { byId } from "./dom.js";
import { number } from "./format.js";

export const data = JSON.parse(byId("data").textContent);

// A text that was cut is stored as its beginning, the number left out, and its end.
export const isCut = (index = 0) => typeof data.texts[index] !== "string";

export function text(index = 0) {
  const stored = data.texts[index];
  if (!isCut(index)) return stored;
  return `${stored[0]}\n[… ${number(stored[1])} characters left out …]\n${stored[2]}`;
}

// With its control characters as they were, where `text` spells them out.
export const original = (index = 0) => data.originals[index] ?? text(index);

// For each text, whether it holds a match.
export const hitsOf = (pattern) =>
  data.texts.map((stored, index) =>
    pattern.test(isCut(index) ? `${stored[0]}\0${stored[2]}` : stored),
  );
