// Pass rate and latency, a point for each run. Runs are evenly spaced, whatever time lay between.

const CHART = { height: 150, left: 54, right: 14, top: 18, bottom: 22 };
const MOST_DOTS = 60;
const MODEL_CHANGES_LISTED = 5;

const PLOTS = [
  {
    title: "Cases passing",
    value: (point) => (point.trials ? point.passed / point.trials : null),
    band: (point) => point.interval,
    ceiling: () => 1,
    label: percent,
  },
  {
    title: "Time a sample",
    value: (point) => point.seconds,
    band: () => null,
    ceiling: roundUp,
    label: duration,
  },
];

function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 0.001)));
  return [1, 2, 3, 4, 5, 6, 8, 10].map((step) => step * unit).find((top) => top >= value);
}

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

function drawStretch(stretch, x, y, withDots, withBand) {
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

function drawChanges(runs, x) {
  let lastLabel = -Infinity;
  return runs.map((run, index) => {
    const isModel = run.modelChanges.length > 0;
    if (!index || !(isModel || run.otherChanges.length)) return null;
    const at = (x(index - 1) + x(index)) / 2;
    const kind = isModel ? "model-change" : "other-change";
    const line = svg("line", {
      class: kind,
      x1: at,
      x2: at,
      y1: 13,
      y2: CHART.height - CHART.bottom,
    });
    if (at - lastLabel < 90) return line;
    lastLabel = at;
    const label = isModel ? "model changed" : "edited";
    return [line, svg("text", { class: kind, x: at, y: 10, "text-anchor": "middle" }, label)];
  });
}

function drawChart(plot, runs, columns, width, choose) {
  const lines = columns.map((column) => stretches(runs, column, plot));
  const ceiling = plot.ceiling(lines.flat(2).reduce((most, p) => Math.max(most, p.value), 0));
  const [left, right, floor] = [CHART.left, width - CHART.right, CHART.height - CHART.bottom];
  const step = (right - left) / (runs.length - 1);
  const x = (index) => left + index * step;
  const y = (value) => floor - (value / ceiling) * (floor - CHART.top);
  const rules = [0, ceiling / 2, ceiling].map((value) => [
    svg("line", { class: "rule", x1: left, x2: right, y1: y(value), y2: y(value) }),
    svg(
      "text",
      { x: left - 8, y: y(value) + 4, "text-anchor": "end" },
      value ? plot.label(value) : "0",
    ),
  ]);
  const series = lines.map((line, at) => {
    const drawn = line.map((s) =>
      drawStretch(s, x, y, runs.length <= MOST_DOTS, columns.length === 1),
    );
    return svg("g", { class: seriesClass(columns[at]) }, drawn);
  });
  const cursor = svg("line", { class: "cursor", y1: CHART.top, y2: floor });
  const picture = svg(
    "svg",
    {
      width,
      height: CHART.height,
      tabindex: 0,
      role: "slider",
      "aria-label": `${plot.title}, by run`,
      "aria-valuemin": 1,
      "aria-valuemax": runs.length,
      pointermove: (event) => {
        const offset = event.clientX - picture.getBoundingClientRect().left;
        choose(() => Math.round((offset - left) / step));
      },
      keydown: (event) => {
        const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
        if (!move) return;
        event.preventDefault();
        choose((index) => index + move);
      },
    },
    rules,
    svg("text", { x: left, y: CHART.height - 4 }, moment(runs[0].started)),
    svg(
      "text",
      { x: right, y: CHART.height - 4, "text-anchor": "end" },
      moment(runs.at(-1).started),
    ),
    cursor,
    series,
    drawChanges(runs, x),
  );
  const point = (index) => {
    fill(cursor, { x1: x(index), x2: x(index) }, []);
    fill(picture, { "aria-valuenow": index + 1, "aria-valuetext": `run ${runs[index].run}` }, []);
  };
  return { picture, point };
}

function readout(run) {
  const points = run.points.map((point) => {
    const lost = point.cases - point.trials;
    const facts = [
      point.trials &&
        `${number(point.passed)} of ${number(point.trials)} (${percentRange(point.interval)})`,
      point.seconds != null && duration(point.seconds),
      lost && `${countOf(lost, "case")} untested`,
    ];
    return el("span", {}, columnLabel(point.column), " ", facts.filter(Boolean).join(", "));
  });
  const changes = [...run.modelChanges, ...run.otherChanges];
  return [quiet(`Run ${run.run}`), ...points, ...changes.map((change) => quiet(change))];
}

function showHistory(suite, column) {
  const ofSuite = (point) => point.suite === suite;
  const hasModel = (point) => Boolean(data.columns[point.column].model);
  const anyModel = data.history.some((run) => run.points.filter(ofSuite).some(hasModel));
  const isWanted = (point) =>
    ofSuite(point) && (column ? point.column === +column : hasModel(point) === anyModel);
  const runs = data.history
    .map((run) => ({ ...run, points: run.points.filter(isWanted) }))
    .filter((run) => run.points.length);
  for (const id of ["charts", "readout", "changes"]) byId(id).replaceChildren();
  byId("history-scope").textContent =
    runs.length < 2
      ? "Charts begin with the second live run of these cases."
      : joined(suite, countOf(runs.length, "live run"));
  if (runs.length < 2) return;

  const columns = [...new Set(runs.flatMap((run) => run.points.map((point) => point.column)))];
  const figures = PLOTS.map((plot) => el("figure", {}, el("figcaption", {}, plot.title)));
  byId("charts").append(...figures);
  let chosen = runs.length - 1;
  const charts = PLOTS.map((plot, at) =>
    drawChart(plot, runs, columns, figures[at].clientWidth, choose),
  );
  charts.forEach((chart, at) => figures[at].append(chart.picture));

  function choose(move) {
    chosen = Math.max(0, Math.min(runs.length - 1, move(chosen)));
    for (const chart of charts) chart.point(chosen);
    byId("readout").replaceChildren(...readout(runs[chosen]));
  }
  choose((index) => index);

  const changes = runs.flatMap((run) => run.modelChanges.map((change) => [run, change]));
  const latest = changes.slice(-MODEL_CHANGES_LISTED);
  fill(
    byId("changes"),
    {},
    latest.map(([run, change]) => el("li", {}, `${moment(run.started)}: ${change}.`)),
  );
}
