// Quality against speed, and accuracy against coverage.

import { columnLabel, columnName, seriesClass } from "../run/columns.js";
import { el, fill, svg } from "../shared/dom.js";
import { duration, percent, percentRange } from "../shared/format.js";
import { chart, frame, shareAxis, timeAxis } from "./frame.js";
import { pointLabels } from "./labels.js";

const HEIGHT = 240;

const axisAround = (intervals) =>
  shareAxis(
    Math.min(...intervals.map(([low]) => low)),
    Math.max(...intervals.map(([, high]) => high)),
  );

function dot({ x, y }, at, value, [low, high], attributes, description) {
  return svg(
    "g",
    attributes,
    svg("title", {}, description),
    svg("line", { class: "whisker", x1: x(at), x2: x(at), y1: y(low), y2: y(high) }),
    svg("circle", { cx: x(at), cy: y(value), r: 5 }),
  );
}

export function qualityAgainstSpeed(candidates) {
  const timed = candidates.filter((each) => each.seconds && each.interval);
  if (timed.length < 2) return null;
  const caption = "Quality against speed, with 95% intervals. A hollow point is beaten.";
  return chart(caption, (width) => {
    const across = timeAxis(Math.max(...timed.map((each) => each.seconds)));
    const up = axisAround(timed.map((each) => each.interval));
    const box = frame(width, HEIGHT, { ...across, title: "Time a sample" }, up);
    const dots = timed.map(({ column, seconds, rate, interval, isBeaten }) => {
      const words = `${columnName(column)}: ${percent(rate)} (${percentRange(interval)}), ${duration(seconds)}`;
      const attributes = { class: `${seriesClass(column)} ${isBeaten ? "hollow" : ""}` };
      return dot(box, seconds, rate, interval, attributes, words);
    });
    const labelled = (nameOf) =>
      pointLabels(
        timed.map((each, at) => ({
          x: box.x(each.seconds),
          y: box.y(each.rate),
          name: nameOf(each, at),
        })),
        box,
      );
    const about = { role: "img", "aria-label": "Quality against speed" };
    const named = labelled(({ column }) => columnName(column));
    if (named.every(Boolean)) return fill(box.picture, about, dots, named);
    // With no room for the names, the points are numbered.
    const legend = el(
      "ol",
      { class: "legend" },
      timed.map(({ column }) => el("li", {}, columnLabel(column))),
    );
    return [
      fill(
        box.picture,
        about,
        dots,
        labelled((_, at) => String(at + 1)),
      ),
      legend,
    ];
  });
}

export function accuracyAgainstCoverage(points, column) {
  if (!points.length) return null;
  return chart("Accuracy of the answers that are at least this sure", (width) => {
    const across = { ...shareAxis(), title: "Share of samples answered" };
    const box = frame(width, HEIGHT, across, axisAround(points.map((each) => each.interval)));
    // Thresholds that keep the same answers make one point, named by the highest.
    const distinct = points.filter((each, at) => each.coverage !== points[at + 1]?.coverage);
    const places = distinct.map((each) => ({
      x: box.x(each.coverage),
      y: box.y(each.accuracy),
      name: `≥ ${each.threshold}`,
      isOnLine: true,
    }));
    const dots = distinct.map(({ threshold, coverage, accuracy, interval }) => {
      const words = `From ${threshold} it answers ${percent(coverage)}, and is right on ${percent(accuracy)}`;
      return dot(box, coverage, accuracy, interval, {}, words);
    });
    const line = svg("polyline", { points: places.map(({ x, y }) => `${x},${y}`).join(" ") });
    const about = {
      class: seriesClass(column),
      role: "img",
      "aria-label": "Accuracy against coverage",
    };
    return fill(box.picture, about, line, dots, pointLabels(places, box));
  });
}
