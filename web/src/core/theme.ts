// Light or dark: the system's, unless the user has chosen the other.
import { redraw } from "./screen";

const KEY = "gauger.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function isDark(): boolean {
  const chosen = localStorage.getItem(KEY);
  return chosen ? chosen === "dark" : systemIsDark.matches;
}

function applyTheme(): void {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  redraw();
}

export function toggleTheme(): void {
  const wantsDark = !isDark();
  if (wantsDark === systemIsDark.matches) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, wantsDark ? "dark" : "light");
  applyTheme();
}

export function followTheme(): void {
  systemIsDark.addEventListener("change", applyTheme);
  applyTheme();
}
