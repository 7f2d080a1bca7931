// A text of a user's or a model's: in its own direction, with what was searched for marked.

import { el } from "./dom.js";

const MOST_MARKS = 200;
const RIGHT_TO_LEFT =
  /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
const CODE = /^\s*[[{<]|```|^(?: {2}|\t)\s*\S/m;

// Finds these words, whatever their case and the space between them.
export function patternOf(search = "") {
  const words = search
    .trim()
    .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .replace(/\s+/g, "\\s+");
  return words ? new RegExp(words, "iu") : null;
}

export function marked(whole, pattern) {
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

// By most of its words. A browser goes by the first letter, which a product's name can be.
export function directionOf(whole) {
  if (!RIGHT_TO_LEFT.test(whole)) return "ltr";
  const words = whole.match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  return 2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length >= words.length
    ? "rtl"
    : "ltr";
}

export function passage(whole, pattern) {
  const attributes = { class: CODE.test(whole) ? "text code" : "text", dir: directionOf(whole) };
  if (!RIGHT_TO_LEFT.test(whole)) return el("div", attributes, marked(whole, pattern));
  const dir = (line) => (/\p{L}/u.test(line) ? directionOf(line) : null);
  const lines = whole.split(/(?<=\n)/);
  return el(
    "div",
    attributes,
    lines.map((line) => el("div", { dir: dir(line) }, marked(line, pattern))),
  );
}
