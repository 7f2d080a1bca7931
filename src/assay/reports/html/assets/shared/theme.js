// Light or dark: as the system has it, until the button is pressed.

import { byId, listen } from "./dom.js";

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").textContent = isDark ? "Light theme" : "Dark theme";
}

export function setUpTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  setTheme(prefersDark.matches);
  prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
  listen("theme", "click", () => setTheme(document.documentElement.dataset.theme !== "dark"));
}
