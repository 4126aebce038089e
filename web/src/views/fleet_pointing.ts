// The map under a mouse, a finger or the keyboard. It is one stop for Tab, and the arrows move within it.
import type { Fleet, FleetDevice, FleetNode } from "../core/answers";
import { type Child, h, type Properties } from "../core/dom";
import { inWords, percent } from "../core/format";
import { linkTo } from "../core/route";
import { ago } from "../core/time";
import { joined, name, swatch } from "../parts/controls";
import { ownerName } from "../parts/owner";
import { hidePeek, isPeekingAt, showPeek } from "../parts/peek";
import { holdersOf, modelOf, toneByUse } from "./fleet_tones";

const MOST_LINES = 16;

// Details that stay open are drawn from each newer answer.
let newest: Fleet | undefined;
let lastFocused = "";
let isFirstTap = false;

export function tabStopAmong(nodes: FleetNode[]): FleetNode | undefined {
  return nodes.find((node) => node.name === lastFocused) ?? nodes[0];
}

function deviceLine(fleet: Fleet, device: FleetDevice, isPointedAt: boolean): Child {
  const holders = holdersOf(fleet, device).map((holder) => {
    const work = holder.job_name ?? holder.pod ?? holder.job;
    return [name(ownerName(holder)), work && h("span.soft", {}, " ", name(work))];
  });
  const ails = device.health === "failure" || device.health === "warning";
  const who = holders.length > 0 ? joined(holders, ", ") : h("span.soft", {}, inWords(device.state));
  return h(
    "tr",
    { class: isPointedAt && "pointed" },
    h("td", {}, swatch(toneByUse(device)), String(device.index)),
    h("td.who", {}, ails && h("b.refused", {}, `${inWords(device.health)} `), who),
    h("td.figure", {}, percent(device.utilization_ratio)),
    h("td.figure", {}, percent(device.memory_ratio)),
  );
}

function details(nodeName: string | undefined, pointed: number, byTouch: boolean): Child {
  const fleet = newest;
  const node = fleet?.nodes.find((one) => one.name === nodeName);
  if (!fleet || !node) return null;
  const first = Math.max(pointed + 1 - MOST_LINES, 0);
  const lines = node.devices.map((device, place) => deviceLine(fleet, device, place === pointed));
  const model = modelOf(fleet, node.devices[pointed] ?? node.devices[0]);
  const heads = ["", "Holder", "Use", "Memory"].map((text, place) => h(place < 2 ? "th" : "th.figure", {}, text));
  return [
    h("p", {}, h("b", {}, name(node.name)), h("span.soft", {}, " ", name(model, ""))),
    node.silent
      ? h("p.soft", {}, `Silent: last heard ${ago(node.last_heard, fleet.time)}. Nothing is known of it now.`)
      : h("table", {}, h("tr", {}, heads), lines.slice(first, first + MOST_LINES)),
    byTouch && h("a.button", { href: linkTo("node", { name: node.name }) }, "Open this node"),
  ];
}

function nodeAt({ target }: Event): HTMLElement | null {
  return (target as Element).closest("a.node");
}

function peekAt(event: Event, byTouch: boolean): void {
  const node = nodeAt(event);
  const cell = (event.target as Element).closest(".cells > i");
  const pointed = cell ? [...(cell.parentElement?.children ?? [])].indexOf(cell) : -1;
  if (node) showPeek(cell?.closest(".rows") ? cell : node, () => details(node.dataset.name, pointed, byTouch));
  else hidePeek();
}

function neighbour(nodes: HTMLElement[], from: HTMLElement, key: string): HTMLElement | undefined {
  const place = nodes.indexOf(from);
  if (key !== "ArrowUp" && key !== "ArrowDown") {
    return nodes[{ ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: nodes.length - 1 }[key] ?? -1];
  }
  const beyond = key === "ArrowDown" ? nodes.slice(place) : nodes.slice(0, place).reverse();
  const top = beyond.find((node) => node.offsetTop !== from.offsetTop)?.offsetTop;
  const distance = (node: HTMLElement) => Math.abs(node.offsetLeft - from.offsetLeft);
  return beyond.filter((node) => node.offsetTop === top).sort((one, other) => distance(one) - distance(other))[0];
}

function keydown(event: KeyboardEvent): void {
  const nodes = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>("a.node")];
  const from = nodeAt(event);
  const to = from && !event.altKey && neighbour(nodes, from, event.key);
  if (!to) return;
  event.preventDefault();
  for (const node of nodes) if (node.tabIndex === 0) node.tabIndex = -1;
  to.tabIndex = 0;
  lastFocused = to.dataset.name ?? "";
  to.focus();
}

export function mapHandlers(fleet: Fleet): Properties["on"] {
  newest = fleet;
  return {
    keydown,
    pointerover: (event) => event.pointerType !== "touch" && peekAt(event, false),
    pointerleave: (event) => event.pointerType !== "touch" && hidePeek(),
    focusin: (event) => nodeAt(event)?.matches(":focus-visible") && peekAt(event, false),
    focusout: (event) => !(event.relatedTarget as Element | null)?.closest("#peek, .map") && hidePeek(),
    // A finger cannot hover, so its first tap shows the details and its second opens the node.
    pointerdown: (event) => {
      const node = nodeAt(event);
      isFirstTap = event.pointerType === "touch" && !(node && isPeekingAt(node));
    },
    click: (event) => {
      if (!isFirstTap) return;
      isFirstTap = false;
      event.preventDefault();
      peekAt(event, true);
    },
  };
}
