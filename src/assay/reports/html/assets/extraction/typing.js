// A field in which a person types a value. It gives the value as JSON, in the schema's type.

import { el } from "../shared/dom.js";

const HINTS = {
  number: "A number, like 1250.5",
  integer: "A whole number",
  date: "A date, like 2025-03-31",
  boolean: "true or false",
  array: "A list, as JSON",
};

function isDate(typed) {
  const date = new Date(typed);
  return !isNaN(date) && date.toISOString().slice(0, 10) === typed && /^\d{4}-/.test(typed);
}

function asList(typed) {
  try {
    return Array.isArray(JSON.parse(typed)) && typed.replaceAll("\n", " ");
  } catch {
    return false;
  }
}

const AS_JSON = {
  number: (typed) => /^-?(0|[1-9]\d*)(\.\d+)?$/.test(typed) && typed,
  integer: (typed) => /^-?(0|[1-9]\d*)$/.test(typed) && typed,
  boolean: (typed) => /^(true|false)$/.test(typed) && typed,
  date: (typed) => isDate(typed) && JSON.stringify(typed),
  array: asList,
  string: (typed) => typed && JSON.stringify(typed),
};

export const asTyped = (json = "null") =>
  json === "null" ? "" : json.startsWith('"') ? JSON.parse(json) : json;

export function valueInput(kind, json, set) {
  const hint = HINTS[kind] ?? "The value";
  const keydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    const value = (AS_JSON[kind] ?? AS_JSON.string)(field.value.trim());
    field.setCustomValidity(value ? "" : `${hint}.`);
    if (field.reportValidity()) set(value);
  };
  const attributes = {
    id: "own-value",
    dir: "auto",
    "aria-label": "Your value",
    placeholder: `${hint}, then Enter`,
    keydown,
  };
  const field =
    kind === "array" ? el("textarea", { ...attributes, rows: 4 }) : el("input", attributes);
  field.value = asTyped(json);
  return field;
}
