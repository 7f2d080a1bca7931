// One sample in full: its transcript, what a program did on the way, and its checks.

import { data, text } from "../../shared/data.js";
import { el } from "../../shared/dom.js";
import { countOf, duration, howSure, joined, number } from "../../shared/format.js";
import { badge, factList, folded, quiet, withCode } from "../../shared/parts.js";
import { marked, passage } from "../../shared/passage.js";
import { promptView, stepsView } from "./transcript.js";

const tokensOf = ({ tokensIn = 0, tokensOut }) =>
  tokensOut && `${countOf(tokensIn, "token")} in, ${number(tokensOut)} out`;

function verdictLine(outcome = "error", confidence, ...words) {
  const sure = confidence != null && el("span", { class: "chip" }, howSure(confidence));
  return el("li", { class: outcome }, badge(outcome), el("span", {}, words), sure);
}

export function checksView(checks, pattern) {
  const failedFirst = [...checks].sort((a, b) => (a.outcome === "pass") - (b.outcome === "pass"));
  const lines = failedFirst.map(({ outcome, name, expected, confidence }) => {
    const words = [
      el("code", {}, marked(text(name), pattern)),
      " ",
      marked(text(expected), pattern),
    ];
    return verdictLine(outcome, confidence, words);
  });
  return el("ul", { class: "checks" }, lines);
}

export function judgedView(judged) {
  const lines = judged.map(({ criterion, verdict, confidence, cause, why }) =>
    verdictLine(verdict, confidence, text(criterion), " ", quiet(joined(cause, text(why)))),
  );
  return el("ul", { class: "checks" }, lines);
}

function problemView({ cause, detail }, pattern) {
  const remedy = data.causes.find((known) => known.cause === cause)?.remedy;
  const advice = remedy && el("span", { class: "quiet remedy" }, withCode(remedy));
  const words = [el("code", {}, cause), " ", marked(text(detail), pattern), advice];
  return (cause || detail) && el("p", { class: "problem" }, words);
}

function innerCall(call, at, pattern) {
  const facts = joined(
    call.model,
    duration(call.seconds ?? 0),
    tokensOf(call),
    call.goesOn && "goes on from the last",
  );
  return el(
    "li",
    { class: "stack" },
    el("p", {}, el("strong", {}, `Call ${at + 1} `), quiet(facts)),
    promptView(call.prompt ?? [], pattern),
    stepsView(call.steps, pattern),
    problemView(call, pattern),
  );
}

export function innerCallsView({ calls }, pattern) {
  if (!calls) return null;
  const broken = calls.filter((call) => call.cause).length;
  const title = [
    countOf(calls.length, "inner call"),
    " ",
    broken && badge("error", `${broken} broken`),
  ];
  const list = el(
    "ol",
    { class: "calls" },
    calls.map((call, at) => innerCall(call, at, pattern)),
  );
  return folded(title, true, list);
}

export function partsView({ parts = [] }, pattern) {
  return parts.map(({ name, passages, text: value }) => {
    if (!passages) return folded(name, true, passage(text(value), pattern));
    const ranked = passages.map(([names, words]) =>
      el(
        "li",
        {},
        names && el("code", {}, marked(text(names), pattern)),
        passage(text(words), pattern),
      ),
    );
    return folded(`${name} (${passages.length})`, true, el("ol", { class: "passages" }, ranked));
  });
}

export function sampleView(sample, pattern) {
  const { checks = [], questions = [], steps } = sample;
  const judged = questions.filter((asked) => asked.criterion);
  const turns = new Set(steps.map((entry) => entry.turn).filter(Boolean));
  const ofTurn = (turn) =>
    checksView(
      checks.filter((check) => check.turn === turn),
      pattern,
    );
  // A program's tool calls are shown where it made them.
  const own = sample.calls ? steps.map((entry) => ({ ...entry, calls: undefined })) : steps;
  const isToldByItsCheck =
    judged.length === 1 && checks.some((check) => text(check.name) === "judge");
  const facts = [
    howSure(sample.confidence),
    sample.score && `score ${sample.score}`,
    duration(sample.seconds),
    tokensOf(sample),
    `seed ${sample.seed ?? 0}`,
  ];
  return [
    stepsView(own, pattern, ofTurn),
    sample.pruned && el("p", { class: "quiet" }, "The text of this sample has been pruned."),
    problemView(sample, pattern),
    checksView(
      checks.filter((check) => !turns.has(check.turn)),
      pattern,
    ),
    judged.length &&
      !isToldByItsCheck &&
      folded("The judge, by criterion", true, judgedView(judged)),
    partsView(sample, pattern),
    innerCallsView(sample, pattern),
    factList(facts),
  ];
}
