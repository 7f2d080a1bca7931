// A column is a model with a prompt. It has one name and one colour everywhere on the page.

import { data } from "../shared/data.js";
import { el } from "../shared/dom.js";

const SERIES_COLOURS = 10;

// `local:owner/name` is shown as `name`, unless two models would then look the same.
const modelNames = (() => {
  const models = [...new Set(data.columns.map((column) => column.model).filter(Boolean))];
  const short = models.map((model) => model.split("/").at(-1) || model);
  const names = new Set(short).size === models.length ? short : models;
  return new Map(models.map((model, index) => [model, names[index]]));
})();

export function columnName(index) {
  const { model, prompt } = data.columns[index];
  return [modelNames.get(model), prompt && `[${prompt}]`].filter(Boolean).join(" ") || "No model";
}

export const seriesClass = (index) => `series-${index % SERIES_COLOURS}`;

export function columnLabel(index) {
  const swatch = el("span", { class: `swatch ${seriesClass(index)}` });
  return el(
    "span",
    { class: "column", title: data.columns[index].model },
    swatch,
    columnName(index),
  );
}
