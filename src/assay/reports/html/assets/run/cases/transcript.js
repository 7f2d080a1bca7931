// What was said, in order: messages, thinking, calls and their results.

import { text } from "../../shared/data.js";
import { el } from "../../shared/dom.js";
import { folded } from "../../shared/parts.js";
import { passage } from "../../shared/passage.js";

const SHORT_THINKING = 400;
const MESSAGES_UNFOLDED = 4;

const step = (kind, label, ...content) =>
  el("div", { class: `step ${kind}` }, el("div", { class: "role" }, label), el("div", {}, content));

function thinkingStep(index, pattern) {
  const thought = passage(text(index), pattern);
  const isShort = text(index).length <= SHORT_THINKING;
  const opening = `${text(index).slice(0, 80)}…`;
  return step(
    "thinking",
    "thinking",
    isShort ? thought : folded(opening, pattern?.test(text(index)), thought),
  );
}

function entrySteps({ role, text: said, thinking, calls = [], tool }, isReply, pattern) {
  const kind = role === "tool" ? "result" : isReply && role === "assistant" ? "reply" : "asked";
  const words = passage(text(said), pattern);
  return [
    thinking && thinkingStep(thinking, pattern),
    kind === "result" && step(kind, kind, tool && el("code", {}, text(tool)), words),
    kind === "reply" && said && step(kind, kind, el("div", { class: "answer" }, words)),
    kind === "asked" && said && step(kind, role, words),
    calls.map(([name, given]) =>
      step("call", "call", el("code", {}, text(name)), passage(text(given), pattern)),
    ),
  ];
}

// Examples before the question can be many, so the middle of a long prompt is folded.
export function promptView(entries, pattern) {
  const steps = entries.map((entry) => entrySteps(entry, false, pattern));
  if (steps.length > MESSAGES_UNFOLDED) {
    const first = entries[0].role === "system" ? 1 : 0;
    const middle = steps.splice(first, steps.length - first - 1);
    const isOpen = entries.slice(first, -1).some((entry) => pattern?.test(text(entry.text)));
    steps.splice(first, 0, folded(`${middle.length} earlier messages`, isOpen, middle));
  }
  return el("div", { class: "conversation" }, steps);
}

// `afterTurn` gives what belongs under the reply that ends a turn.
export function stepsView(entries, pattern, afterTurn = () => null) {
  const steps = entries.map((entry) => [
    entrySteps(entry, true, pattern),
    entry.turn && afterTurn(entry.turn),
  ]);
  const isOneReply = entries.length === 1 && !entries[0].thinking && !entries[0].calls;
  return el("div", { class: isOneReply ? "steps bare" : "steps" }, steps);
}
