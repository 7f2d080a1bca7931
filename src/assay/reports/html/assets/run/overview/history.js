// How these cases did in earlier runs.

import { chart, shareAxis, timeAxis } from "../../charts/frame.js";
import { timeline } from "../../charts/timeline.js";
import { data } from "../../shared/data.js";
import { byId, el, refill } from "../../shared/dom.js";
import { countOf, duration, joined, moment, number, percentRange } from "../../shared/format.js";
import { quiet } from "../../shared/parts.js";
import { columnLabel } from "../columns.js";

const MODEL_CHANGES_LISTED = 5;
const PLOTS = [
  {
    title: "Cases passing",
    value: (point) => (point.trials ? point.passed / point.trials : null),
    band: (point) => point.interval,
    axis: () => shareAxis(),
  },
  { title: "Time a sample", value: (point) => point.seconds, band: () => null, axis: timeAxis },
];

function readout(run) {
  const points = run.points.map((point) => {
    const lost = point.cases - point.trials;
    const facts = [
      point.trials &&
        `${number(point.passed)} of ${number(point.trials)} (${percentRange(point.interval)})`,
      point.seconds != null && duration(point.seconds),
      lost && `${countOf(lost, "case")} untested`,
    ];
    return el("p", {}, columnLabel(point.column), " ", quiet(facts.filter(Boolean).join(", ")));
  });
  const about = joined(moment(run.started), `run ${run.run}`, run.modelChanges, run.otherChanges);
  return [el("p", { class: "quiet" }, about), points];
}

function runsOf(suite, column) {
  const ofSuite = (point) => point.suite === suite;
  const hasModel = (point) => Boolean(data.columns[point.column].model);
  const anyModel = data.history.some((run) => run.points.filter(ofSuite).some(hasModel));
  const isWanted = (point) =>
    ofSuite(point) && (column ? point.column === +column : hasModel(point) === anyModel);
  return data.history
    .map((run) => ({ ...run, points: run.points.filter(isWanted) }))
    .filter((run) => run.points.length);
}

export function showHistory(suite, column) {
  const runs = runsOf(suite, column);
  byId("history").hidden = runs.length < 2;
  if (runs.length < 2) return;
  byId("history-scope").textContent = joined(suite, countOf(runs.length, "live run"));

  const columns = [...new Set(runs.flatMap((run) => run.points.map((point) => point.column)))];
  const drawn = new Map();
  let chosen = runs.length - 1;
  function choose(move) {
    chosen = Math.max(0, Math.min(runs.length - 1, move(chosen)));
    for (const { point } of drawn.values()) point(chosen);
    refill(byId("readout"), readout(runs[chosen]));
  }
  const draw = (plot) => (width) => {
    drawn.set(plot, timeline(plot, runs, columns, width, choose));
    drawn.get(plot).point(chosen);
    return drawn.get(plot).picture;
  };
  refill(
    byId("charts"),
    PLOTS.map((plot) => chart(plot.title, draw(plot))),
  );
  choose((index) => index);

  const changes = runs.flatMap((run) =>
    run.modelChanges.map((change) => el("li", {}, `${moment(run.started)}: ${change}.`)),
  );
  refill(byId("changes"), changes.slice(-MODEL_CHANGES_LISTED));
}
