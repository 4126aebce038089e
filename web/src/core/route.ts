// The view and all its choices are in the fragment, as in #/books?last=7d&where=account=research.
import { redraw } from "./screen";

export type Parameters = Record<string, string | readonly string[] | null | undefined>;

export function currentView(): string {
  return location.hash.replace(/^#\/?/, "").split("?")[0] || "fleet";
}

function currentParameters(): URLSearchParams {
  const start = location.hash.indexOf("?");
  return new URLSearchParams(start < 0 ? "" : location.hash.slice(start));
}

export function parameter(name: string): string | null {
  return currentParameters().get(name);
}

export function parameters(name: string): string[] {
  return currentParameters().getAll(name);
}

/** Empty, or with its `?`. A parameter that is null is left out. */
export function queryOf(values: Parameters, query = new URLSearchParams()): string {
  for (const [name, value] of Object.entries(values)) {
    query.delete(name);
    for (const one of [value ?? []].flat()) query.append(name, one);
  }
  const text = query.toString().replaceAll("%3D", "=").replaceAll("%3A", ":");
  return text && `?${text}`;
}

export function linkTo(view: string, values: Parameters = {}): string {
  return `#/${view}${queryOf(values)}`;
}

/** This view, with some choices changed. */
export function linkWith(changes: Parameters): string {
  return `#/${currentView()}${queryOf(changes, currentParameters())}`;
}

export function go(link: string): void {
  location.hash = link;
}

/** For what changes with each key, and should not fill the history. */
export function amend(changes: Parameters): void {
  history.replaceState(null, "", linkWith(changes));
  redraw();
}
