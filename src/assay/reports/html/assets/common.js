// The run's data, and small helpers. Text reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const SIGNS = { pass: "✓", fail: "✕", error: "!", skip: "–", open: "…" };
const SERIES_COLOURS = 8;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const quiet = (...children) => el("span", { class: "quiet" }, children);
const number = (value) => value.toLocaleString("en");
const countOf = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const joined = (...parts) => parts.flat().filter(Boolean).join(" · ");

// Never rounds to 0% or 100% what is not.
function percent(share) {
  const whole = Math.round(share * 100);
  return `${share === 0 || share === 1 ? whole : Math.min(99, Math.max(1, whole))}%`;
}

const percentRange = ([low, high]) => `${percent(low)} to ${percent(high)}`;

function duration(seconds) {
  if (seconds < 1) return `${Number((seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0))} ms`;
  return seconds < 120 ? `${Number(seconds.toFixed(1))} s` : `${Math.round(seconds / 60)} min`;
}

function moment(seconds, withYear = false) {
  const year = withYear ? "numeric" : undefined;
  const parts = { year, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
  return new Date(seconds * 1000).toLocaleString(undefined, { ...parts, hourCycle: "h23" });
}

// A text that was cut is stored as its beginning, the number left out, and its end.
function text(index = 0) {
  const stored = data.texts[index];
  if (typeof stored === "string") return stored;
  return `${stored[0]}\n[… ${number(stored[1])} characters left out …]\n${stored[2]}`;
}

// For Assay's own sentences, which put settings and commands in backticks.
function withCode(sentence) {
  return sentence.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));
}

function badge(outcome = "open", label = outcome) {
  const sign = el("span", { "aria-hidden": "true" }, SIGNS[outcome]);
  return el("span", { class: `badge ${outcome}` }, sign, label);
}

// `local:owner/name` is shown as `name`, unless two models would then look the same.
const modelNames = (() => {
  const models = [...new Set(data.columns.map((column) => column.model).filter(Boolean))];
  const short = models.map((model) => model.split("/").at(-1) || model);
  const names = new Set(short).size === models.length ? short : models;
  return new Map(models.map((model, index) => [model, names[index]]));
})();

function columnName(index) {
  const { model, prompt } = data.columns[index];
  return joined(modelNames.get(model), prompt) || "No model";
}

const seriesClass = (index) => `series-${index % SERIES_COLOURS}`;

function columnLabel(index) {
  const swatch = el("span", { class: `swatch ${seriesClass(index)}` });
  return el(
    "span",
    { class: "column", title: data.columns[index].model },
    swatch,
    columnName(index),
  );
}

function plainTable(header, rows) {
  const kept = (cells) => cells.filter((_, index) => rows.some((row) => row[index]));
  const head = el(
    "tr",
    {},
    kept(header).map((cell) => el("th", { scope: "col" }, cell)),
  );
  const body = rows.map((row) =>
    el(
      "tr",
      {},
      kept(row).map((cell) => el("td", {}, cell)),
    ),
  );
  return el(
    "div",
    { class: "plain" },
    el("table", {}, el("thead", {}, head), el("tbody", {}, body)),
  );
}
