// A column is a model with a prompt. It has one name and one colour everywhere on the page.

import { data } from "../shared/data.js";
import { el } from "../shared/dom.js";
import { withShortNames } from "../shared/models.js";

const SERIES_COLOURS = 10;

export function columnName(index) {
  const { model, prompt } = data.columns[index];
  return (
    [model && withShortNames(model), prompt && `[${prompt}]`].filter(Boolean).join(" ") ||
    "No model"
  );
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
