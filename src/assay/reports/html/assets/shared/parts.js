// Small pieces that every view uses.

import { el } from "./dom.js";

const SIGNS = { pass: "✓", fail: "✕", error: "!", skip: "–", person: "✎", open: "…" };

export const quiet = (...children) => el("span", { class: "quiet" }, children);
export const button = (attributes, ...children) =>
  el("button", { type: "button", ...attributes }, children);
export const link = (label, click) => button({ class: "link", click }, label);

// A line breaks between facts, and not within one.
export const factList = (facts) =>
  el(
    "p",
    { class: "facts quiet" },
    facts.map((fact) => fact && el("span", {}, fact)),
  );

export function badge(outcome = "open", label = outcome) {
  const sign = el("span", { "aria-hidden": "true" }, SIGNS[outcome]);
  return el("span", { class: `badge ${outcome}` }, sign, label);
}

export const folded = (title, isOpen, ...content) =>
  el("details", { open: isOpen ? "" : null }, el("summary", {}, title), content);

// For Assay's own sentences, which put settings and commands in backticks.
export const withCode = (sentence) =>
  sentence.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));

// A row of buttons of which one is pressed. `show` is given the choice, at first and on a click.
export function picker(label, choices, first, draw, show) {
  const buttons = choices.map((choice) => {
    const [attributes, content] = draw(choice);
    return button({ ...attributes, click: () => choose(choice) }, content);
  });
  function choose(choice) {
    buttons.forEach((each, at) => each.setAttribute("aria-pressed", choices[at] === choice));
    show(choice);
  }
  choose(first);
  return (
    choices.length > 1 &&
    el("div", { class: "picker", role: "group", "aria-label": label }, buttons)
  );
}
