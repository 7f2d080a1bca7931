// The controls above the grid.

import { data } from "../../shared/data.js";
import { byId, el, fill } from "../../shared/dom.js";
import { columnName } from "../columns.js";
import { ORDERS, SHOWN } from "./selection.js";

const CONTROLS = ["search", "show", "suite", "column", "tag", "slice", "cause", "order"];
const UNLABELLED = { outside: "outside the labels", error: "with an error" };

function offer(id, everything, choices, fewest = 1) {
  const options = [["", everything], ...choices].map(([value, label]) =>
    el("option", { value }, label),
  );
  fill(byId(id), {}, options).hidden = choices.length < fewest;
}

export function setUpFilters() {
  const named = (names) => [...new Set(names)].map((name) => [name, name]);
  const labelled = (entries) =>
    entries.filter(([value]) => value).map(([value, [label]]) => [value, label]);
  const occurs = ([, [, test]]) => data.rows.some((row) => test(row.cells));
  offer("show", SHOWN.get("")[0], labelled([...SHOWN].filter(occurs)));
  offer("suite", "All suites", named(data.suites), 2);
  offer(
    "column",
    "All columns",
    data.cards.map((_, index) => [index, columnName(index)]),
    2,
  );
  offer("tag", "All tags", named(data.rows.flatMap((row) => row.tags)).sort());
  offer("slice", "All slices", named(data.rows.flatMap((row) => row.slices)).sort());
  offer("cause", "Any cause", named(data.causes.map(({ cause }) => cause)));
  offer("order", ORDERS.get("")[0], labelled([...ORDERS]));
}

export const readControls = () => Object.fromEntries(CONTROLS.map((id) => [id, byId(id).value]));

// Returns the filters in force: those of `wanted` that this run can have.
export function showFilters(wanted) {
  for (const id of CONTROLS) {
    if (byId(id).value !== (wanted[id] ?? "")) byId(id).value = wanted[id] ?? "";
    if (byId(id).selectedIndex === -1) byId(id).value = "";
  }
  const { truth, label, unlabelled } = wanted;
  const answered = label ?? UNLABELLED[unlabelled];
  byId("confused").textContent = truth
    ? `truth ${truth}${answered ? `, answered ${answered}` : ""}`
    : "";
  const filters = { ...readControls(), truth, label, unlabelled };
  byId("clear").hidden = !Object.values(filters).some(Boolean);
  return filters;
}
