// The way down through the books. The conditions in the fragment, in their order, are the path that was taken.
import { type Child, h } from "../core/dom";
import { inWords } from "../core/format";
import { currentView, linkWith, parameter, parameters } from "../core/route";
import { joined, name } from "../parts/controls";

const WAY_DOWN = ["account", "user", "job", "run"];
const ASIDE = "cluster namespace gang pod job_name node device model partition qos state day week month".split(" ");
export const GROUPINGS = [...WAY_DOWN, ...ASIDE];

const BELOW = new Map([
  ["account", "user"],
  ["user", "job"],
  ["namespace", "pod"],
  ["gang", "pod"],
  ["job_name", "job"],
  ["job", "run"],
  ["pod", "run"],
]);

// Pods have no account, user or job, and a workstation's work has no account.
const STAND_INS = new Map([
  ["account", ["user", "namespace"]],
  ["user", ["namespace"]],
  ["job", ["namespace", "pod"]],
]);

export function labelOf(field: string): string {
  return field === "qos" ? "QOS" : inWords(field);
}

/** An empty value stands for the unknown label. */
export function conditions(): { field: string; value: string }[] {
  return parameters("where").map((condition) => {
    const [field = "", ...rest] = condition.split("=");
    return { field, value: rest.join("=") };
  });
}

function below(fields: string[]): string {
  const next = BELOW.get(fields.at(-1) ?? "");
  const deepest = Math.max(-1, ...fields.map((field) => WAY_DOWN.indexOf(field)));
  return next && !fields.includes(next) ? next : (WAY_DOWN[deepest + 1] ?? "run");
}

/** The field that was chosen; or the next on the way down, and those to try if no row has a name in it. */
export function groupings(): [string, ...string[]] {
  const chosen = parameter("by");
  if (chosen) return [chosen];
  const fields = conditions().map(({ field }) => field);
  const next = below(fields);
  return [next, ...(STAND_INS.get(next) ?? []).filter((field) => !fields.includes(field))];
}

export function drillLink(field: string, value: string | number | null | undefined): string {
  // Values of one field are alternatives, so a second would widen the view.
  const others = conditions().filter((condition) => condition.field !== field);
  const path = [...others, { field, value: value ?? "" }];
  const where = path.map((condition) => `${condition.field}=${condition.value}`);
  // What lacks one name may lack the next, so the view chooses.
  const by = (value ?? "") === "" ? null : below(path.map((condition) => condition.field));
  return linkWith({ where, by, rows: null });
}

export function breadcrumbs(): Child {
  const path = conditions();
  const crumb = (depth: number, words: Child) => {
    const by = currentView() === "books" ? path[depth]?.field : null;
    const href = linkWith({ where: parameters("where").slice(0, depth), by, rows: null });
    return depth < path.length ? h("a", { href }, words) : h("b", { "aria-current": "location" }, words);
  };
  const steps = path.map(({ field, value }, place) =>
    crumb(place + 1, [h("span.field", {}, `${labelOf(field)} `), name(value || null)]),
  );
  return h("nav.crumbs", { "aria-label": "Breadcrumbs" }, joined([crumb(0, "Everyone"), ...steps], " / "));
}
