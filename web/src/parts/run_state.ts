import { type Child, h } from "../core/dom";
import { name } from "./controls";

const SIGNALS: [RegExp, string][] = [
  [/^(completed|succeeded)/i, "healthy"],
  [/^(timeout|preempted|deadline|requeued)/i, "warning"],
  [/^(failed|out_of_memory|node_fail|boot_fail)/i, "failure"],
];

/** A scheduler's own word for how a run stands or ended. */
export function stateBadge(state: string): Child {
  return h("span.badge.run-state", { "data-health": SIGNALS.find(([words]) => words.test(state))?.[1] }, name(state));
}
