// What all charts share: axes with round labels, and drawing at the width that there is.

import { el, refill, svg } from "../shared/dom.js";
import { duration, percent } from "../shared/format.js";

const MARGIN = { left: 56, right: 18, top: 20, bottom: 28 };
const AXIS_TITLE = 18;

function roundTicks(low, high, steps) {
  const step = steps.find((each) => (high - low) / each <= 5) ?? steps.at(-1);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  const count = Math.max(1, last - first);
  const start = Math.max(0, last - count);
  return Array.from({ length: count + 1 }, (_, at) => Number(((start + at) * step).toPrecision(9)));
}

export const shareAxis = (low = 0, high = 1) => ({
  ticks: roundTicks(low, high, [0.02, 0.05, 0.1, 0.2]),
  label: percent,
});

export function timeAxis(longest) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(longest, 0.001)));
  const steps = [0.2, 0.5, 1, 2].map((step) => step * unit);
  return {
    ticks: roundTicks(0, longest, steps),
    label: (value) => (value ? duration(value) : "0"),
  };
}

function scale({ ticks, range = [ticks[0], ticks.at(-1)] }, from, to) {
  return (value) => from + ((value - range[0]) / (range[1] - range[0])) * (to - from);
}

// An axis has `ticks` and their `label`, and may have a `title` and a wider `range`.
export function frame(width, height, across, up) {
  const box = {
    left: MARGIN.left,
    right: width - MARGIN.right,
    top: MARGIN.top,
    floor: height - MARGIN.bottom - (across.title ? AXIS_TITLE : 0),
  };
  const [x, y] = [scale(across, box.left, box.right), scale(up, box.floor, box.top)];
  const words = (at, baseline, anchor, label) =>
    svg("text", { x: at, y: baseline, "text-anchor": anchor }, label);
  const rules = up.ticks.map((value) => [
    svg("line", { class: "rule", x1: box.left, x2: box.right, y1: y(value), y2: y(value) }),
    words(box.left - 10, y(value) + 4, "end", up.label(value)),
  ]);
  const ticks = across.ticks.map((value) => {
    const [at, label] = [x(value), across.label(value)];
    return [
      svg("line", { class: "rule", x1: at, x2: at, y1: box.floor, y2: box.floor + 5 }),
      words(Math.min(at, width - textWidth(label) / 2), box.floor + 19, "middle", label),
    ];
  });
  const title =
    across.title && words((box.left + box.right) / 2, height - 4, "middle", across.title);
  return { ...box, x, y, picture: svg("svg", { width, height }, rules, ticks, title) };
}

const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(label) {
  ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(label).width;
}

// `draw` is given the width, and again whenever that changes.
export function chart(caption, draw) {
  const holder = el("div");
  let width = 0;
  new ResizeObserver(() => {
    if (!holder.clientWidth || holder.clientWidth === width) return;
    width = holder.clientWidth;
    requestAnimationFrame(() => refill(holder, draw(width)));
  }).observe(holder);
  return el("figure", {}, el("figcaption", {}, caption), holder);
}
