// A run's page: wiring its parts together.

import { setUpReview } from "../review/reviewer.js";
import { address, follow, go } from "../shared/address.js";
import { byId, isShortcut, listen, refill } from "../shared/dom.js";
import { link } from "../shared/parts.js";
import { setUpTheme } from "../shared/theme.js";
import { readControls, setUpFilters, showFilters } from "./cases/filters.js";
import { focusCase, openCase, setUpGrid, showGrid } from "./cases/grid.js";
import { select } from "./cases/selection.js";
import { showCards } from "./overview/cards.js";
import { showClassified } from "./overview/classified.js";
import { showHeader } from "./overview/header.js";
import { showHistory } from "./overview/history.js";
import { showBreakdowns, showCauses } from "./overview/tables.js";
import { answerReview } from "./review/answers.js";

const FEWEST_SECTIONS_LISTED = 3;
let charted = null;

function showCases() {
  if (address.review) return;
  const filters = showFilters(address);
  showGrid(select(filters));
  const scope = JSON.stringify([filters.suite, filters.column]);
  if (scope !== charted) showHistory(filters.suite, filters.column);
  charted = scope;
  showContents();
  if (address.case) openCase(address.case);
}

function showContents() {
  const parts = ["decisions", "labels", "breakdowns", "causes", "history", "cases"].map(byId);
  const present = parts.filter((part) => !part.hidden && part.hasChildNodes());
  const links = present.map((part) =>
    link(part.getAttribute("aria-label"), () => part.scrollIntoView()),
  );
  refill(byId("contents"), links).hidden = present.length < FEWEST_SECTIONS_LISTED;
}

function openCases(filters) {
  go(filters, "pushState");
  focusCase(0);
  byId("cases").scrollIntoView();
}

function onPageKey(event) {
  if (event.key === "/" && isShortcut(event) && !address.review) {
    event.preventDefault();
    byId("search").focus();
  } else if (event.target === byId("search") && ["Enter", "ArrowDown"].includes(event.key)) {
    event.preventDefault();
    focusCase(0);
  }
}

setUpTheme();
showHeader();
showCards();
showClassified(openCases);
showBreakdowns(openCases);
showCauses(openCases);
setUpFilters();
setUpGrid();
setUpReview(answerReview);
follow(showCases);

listen("filters", "input", () => go({ ...address, ...readControls(), case: "" }));
listen("clear", "click", () => {
  go({});
  byId("search").focus();
});
listen("skip", "click", () => focusCase(0));
addEventListener("keydown", onPageKey);
