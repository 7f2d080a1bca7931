// A line for each column, a point for each run. Runs are evenly spaced, whatever time lay between.

import { seriesClass } from "../run/columns.js";
import { fill, svg } from "../shared/dom.js";
import { DAY, TIME, moment } from "../shared/format.js";
import { frame, textWidth } from "./frame.js";

const TIMELINE_HEIGHT = 190;
const MOST_DOTS = 60;

// An outage breaks a line. A run that did not include the model does not.
function stretches(runs, column, plot) {
  const found = [[]];
  runs.forEach((run, index) => {
    const point = run.points.find((candidate) => candidate.column === column);
    if (point && plot.value(point) == null) found.push([]);
    else if (point) found.at(-1).push({ index, value: plot.value(point), band: plot.band(point) });
  });
  return found.filter((stretch) => stretch.length);
}

function drawStretch(stretch, { x, y }, withDots, withBand) {
  const path = (points, value) => points.map((p) => `${x(p.index)},${y(value(p))}`).join(" ");
  const outline = () =>
    `${path(stretch, (p) => p.band[1])} ${path([...stretch].reverse(), (p) => p.band[0])}`;
  const dots = withDots || stretch.length === 1 ? stretch : [];
  return [
    withBand && stretch[0].band && svg("polygon", { class: "band", points: outline() }),
    svg("polyline", { points: path(stretch, (p) => p.value) }),
    dots.map((p) => svg("circle", { cx: x(p.index), cy: y(p.value), r: 3 })),
  ];
}

function drawChanges(runs, box) {
  let labelledUpTo = 0;
  return runs.map((run, index) => {
    const isModel = run.modelChanges.length > 0;
    if (!index || !(isModel || run.otherChanges.length)) return null;
    const [kind, label] = isModel ? ["model-change", "model changed"] : ["other-change", "edited"];
    const [at, half] = [box.x(index - 0.5), textWidth(label) / 2 + 6];
    const line = svg("line", { class: kind, x1: at, x2: at, y1: 15, y2: box.floor });
    const middle = Math.min(at, box.right + 18 - half);
    if (middle - half < labelledUpTo) return line;
    labelledUpTo = middle + half;
    return [line, svg("text", { class: kind, x: middle, y: 11, "text-anchor": "middle" }, label)];
  });
}

// As many runs as there is room to name, counted from the last, by as little as tells them apart.
function runAxis(runs, width) {
  const isOneDay = moment(runs[0].started, DAY) === moment(runs.at(-1).started, DAY);
  const seconds = { ...TIME, second: "2-digit" };
  const forms = isOneDay ? [TIME, seconds] : [DAY, { ...DAY, ...TIME }, { ...DAY, ...seconds }];
  const axes = forms.map((form) => {
    const label = (index) => moment(runs[index].started, form);
    const room = Math.max(1, Math.floor((width - 80) / (textWidth(label(0)) * 1.5 + 16)));
    const stride = Math.ceil((runs.length - 1) / room);
    const ticks = [...runs.keys()].filter((index) => (runs.length - 1 - index) % stride === 0);
    return { ticks, label, range: [0, runs.length - 1] };
  });
  return (
    axes.find(({ ticks, label }) => new Set(ticks.map(label)).size === ticks.length) ?? axes.at(-1)
  );
}

// `choose` is given a function from the chosen run's index to the next. `point` shows the choice.
export function timeline(plot, runs, columns, width, choose) {
  const lines = columns.map((column) => stretches(runs, column, plot));
  const highest = lines.flat(2).reduce((most, p) => Math.max(most, p.value), 0);
  const box = frame(width, TIMELINE_HEIGHT, runAxis(runs, width), plot.axis(highest));
  const series = lines.map((line, at) => {
    const drawn = line.map((s) =>
      drawStretch(s, box, runs.length <= MOST_DOTS, lines.length === 1),
    );
    return svg("g", { class: seriesClass(columns[at]) }, drawn);
  });
  const cursor = svg("line", { class: "cursor", y1: box.top, y2: box.floor });
  const slider = {
    tabindex: 0,
    role: "slider",
    "aria-label": `${plot.title}, by run`,
    "aria-valuemin": 1,
    "aria-valuemax": runs.length,
    pointermove: (event) => {
      const offset = event.clientX - box.picture.getBoundingClientRect().left;
      choose(() => Math.round((offset - box.left) / (box.x(1) - box.x(0))));
    },
    keydown: (event) => {
      const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
      if (!move) return;
      event.preventDefault();
      choose((index) => index + move);
    },
  };
  const point = (index) => {
    fill(cursor, { x1: box.x(index), x2: box.x(index) });
    fill(box.picture, { "aria-valuenow": index + 1, "aria-valuetext": `run ${runs[index].run}` });
  };
  return { picture: fill(box.picture, slider, cursor, series, drawChanges(runs, box)), point };
}
