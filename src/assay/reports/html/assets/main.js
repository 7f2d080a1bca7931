// Wiring the parts together.

let charted = null;

function refresh() {
  const filters = readFilters();
  const chosen = Object.entries(filters).filter(([, value]) => value);
  showGrid(select(filters));
  byId("clear").hidden = !chosen.length;
  const scope = JSON.stringify([filters.suite, filters.column]);
  if (scope !== charted) showHistory(filters.suite, filters.column);
  charted = scope;
  return new URLSearchParams(chosen);
}

function applyFilters() {
  const address = new URL(location.href);
  address.hash = refresh();
  try {
    history.replaceState(null, "", address);
  } catch {
    // A sandboxed frame, as some CI systems use, may not change its address.
  }
}

function followAddress() {
  setFilters(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
  refresh();
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = theme === "dark" ? "Light theme" : "Dark theme";
}

function turnPage(step) {
  focusCase((grid.page + step) * ROWS_ON_A_PAGE);
}

function onKey(event) {
  const isTyping = event.target.matches("input, select");
  if (event.key === "/" && !isTyping && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    byId("search").focus();
  } else if (event.target === byId("search") && ["Enter", "ArrowDown"].includes(event.key)) {
    event.preventDefault();
    focusCase(0);
  }
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const followSystemTheme = () => setTheme(prefersDark.matches ? "dark" : "light");
const listen = (id, type, listener) => byId(id).addEventListener(type, listener);

followSystemTheme();
showOverview((cause) => {
  setFilters({ cause });
  applyFilters();
  focusCase(0);
});
setUpFilters();
followAddress();

listen("filters", "input", applyFilters);
listen("clear", "click", () => {
  setFilters({});
  applyFilters();
  byId("search").focus();
});
listen("theme", "click", () =>
  setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark"),
);
listen("skip", "click", () => focusCase(0));
listen("previous", "click", () => turnPage(-1));
listen("next", "click", () => turnPage(1));
listen("grid", "keydown", onGridKey);
listen("grid", "focusin", onGridFocus);
prefersDark.addEventListener("change", followSystemTheme);
addEventListener("keydown", onKey);
addEventListener("hashchange", followAddress);
addEventListener("resize", fitGrid);
addEventListener("resize", () => showHistory(byId("suite").value, byId("column").value));
