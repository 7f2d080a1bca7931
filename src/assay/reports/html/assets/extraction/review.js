// Settling fields. The file is the one that `assay solve settle` takes.

import { openMarks } from "../review/marks.js";
import { data, text } from "../shared/data.js";
import { byId, el } from "../shared/dom.js";
import { countOf, number } from "../shared/format.js";
import { badge, quiet } from "../shared/parts.js";
import { passage } from "../shared/passage.js";
import { documentView } from "./document.js";
import { stateBadge } from "./states.js";
import { asTyped, valueInput } from "./typing.js";

const MOST_CHOICES = 9;

export const fieldMarks = openMarks(data.key);
export const keyOf = (source, at) =>
  JSON.stringify([source.source, source.sha256, data.fields[at].name]);

const readable = data.documents.filter((source) => source.sha256);
const isDoubtful = ({ state }) => state === "doubt";
const doubts = readable.reduce((sum, source) => sum + source.fields.filter(isDoubtful).length, 0);

function allFields() {
  const items = readable.flatMap((source) =>
    source.fields.map((field, at) => ({ key: keyOf(source, at), source, field, at })),
  );
  return items.sort((a, b) => isDoubtful(b.field) - isDoubtful(a.field));
}

function fieldChoices({ field }) {
  const found = field.choices.slice(0, MOST_CHOICES).map(({ json, shown, locator }, at) => ({
    key: String(at + 1),
    label: el("span", {}, passage(text(shown)), quiet(locator)),
    value: json,
  }));
  return [
    ...found.filter(({ value }) => value !== "null"),
    { key: "e", label: "Type the value", act: () => byId("own-value").select() },
    { key: "x", label: "Not in the document", value: "null" },
  ];
}

export const fieldReview = {
  title: "Review fields",
  fileStem: "settled-fields",
  command: (file) => `assay solve settle ${data.folder} ${file}`,
  marks: fieldMarks,
  isEmpty: !readable.length,
  items: allFields,
  subject: ({ source, at }) => documentView(source, at),
  question: ({ field, at }, mark, set) => {
    const { label, kind } = data.fields[at];
    const toEdit = mark.value ?? (kind === "array" ? field.choices[0]?.json : undefined);
    return [
      el("div", { class: "title-line" }, el("h2", {}, label), stateBadge(field)),
      field.state === "settled" && passage(text(field.shown)),
      field.state !== "absent" && el("p", { class: "quiet" }, text(field.why)),
      valueInput(kind, toEdit, (value) => set({ value })),
    ];
  },
  choices: fieldChoices,
  outcome: (_, { value }) => [
    el("p", {}, badge("person", value === "null" ? "You found none" : "Your value")),
    passage(asTyped(value)),
  ],
  progress(marked) {
    if (!doubts) return `No field is in doubt. ${countOf(marked.length, "field")} marked`;
    const settled = marked.filter(([{ field }]) => isDoubtful(field)).length;
    return `${number(settled)} of ${countOf(doubts, "doubtful field")} marked`;
  },
  advice: () => "Save your values to put them in the table, as a person's and not as proven.",
  line({ source, at }, { value, note }) {
    const about = {
      source: source.source,
      field: data.fields[at].name,
      note,
      sha256: source.sha256,
    };
    // The value is JSON already. Parsing it would round a long number.
    return `${JSON.stringify(about).slice(0, -1)},"value":${value}}`;
  },
};
