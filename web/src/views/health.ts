// What is wrong now, and what has happened lately.
import type { Health } from "../core/answers";
import { type Child, h } from "../core/dom";
import { saveCsv } from "../core/download";
import { countOf, inWords, sentence, whole } from "../core/format";
import { amend, linkTo, parameter } from "../core/route";
import { ask } from "../core/store";
import { ago } from "../core/time";
import { heading, joined, name, panel, saveButton } from "../parts/controls";
import type { View } from "../parts/frame";
import { healthBadge, incidentList } from "../parts/incidents";
import { ownerLine } from "../parts/owner";
import { emptyState, whenAnswered } from "../parts/states";

const PAGE_ITEMS = 50;
const EVENT_SEVERITIES = new Map([
  ["device_down", "failure"],
  ["incident_opened", "warning"],
  ["device_up", "healthy"],
  ["incident_cleared", "healthy"],
]);

function nodeLink(node: string): Child {
  return h("a", { href: linkTo("node", { name: node }) }, name(node));
}

function troubles({ nodes, devices, time }: Health): Child {
  const trouble = (key: string, title: Child, badge: Child, ...details: Child[]) =>
    h("li", { key }, h("header", {}, h("h3", {}, title), badge), details);
  const failedFirst = [...devices].sort(
    (one, other) => Number(other.health === "failure") - Number(one.health === "failure"),
  );
  const ofDevices = failedFirst.map(({ node, uuid, index, model, health, incidents, holders }) =>
    trouble(
      uuid,
      [nodeLink(node), ` device ${index} `, h("span.soft", {}, name(model, ""))],
      healthBadge(health),
      incidentList(incidents, time),
      holders.map((holder) => h("p.aside", {}, "Held by ", ownerLine(holder))),
    ),
  );
  const ofNodes = nodes.map((node) =>
    trouble(
      node.name,
      nodeLink(node.name),
      h(
        "span.badge",
        { "data-health": node.silent ? "silent" : "warning" },
        node.silent ? "Silent" : "Collector failing",
      ),
      node.silent && h("p.soft", {}, `Last heard ${ago(node.last_heard, time)}. Its devices are unknown.`),
      node.failing_collectors.map((collector) => h("p", {}, h("b", {}, `${collector.name}: `), collector.detail)),
    ),
  );
  const all = [...ofNodes, ...ofDevices];
  if (all.length === 0)
    return emptyState("Nothing to look at", "No node is silent, and no device has an open incident.");
  const most = Math.max(Number(parameter("rows")) || 0, PAGE_ITEMS);
  const more = h("button.link", { on: { click: () => amend({ rows: String(most * 4) }) } }, "Show more");
  return [
    h("ul.troubles", {}, all.slice(0, most)),
    all.length > most && h("p.aside", {}, `${whole(most)} of ${whole(all.length)}. `, more),
  ];
}

type NodeEvent = Health["events"][number];

/** Neighbours of one kind on one node, as when a job takes all its devices over a limit. */
function bursts(events: NodeEvent[]): [NodeEvent, ...NodeEvent[]][] {
  const found: [NodeEvent, ...NodeEvent[]][] = [];
  for (const event of events) {
    const last = found.at(-1);
    if (last?.[0].kind === event.kind && last[0].node === event.node) last.push(event);
    else found.push([event]);
  }
  return found;
}

function eventList({ events, time: now }: Health): Child {
  if (events.length === 0)
    return emptyState("No events yet", "Incidents, lost devices and clock steps will show here.");
  const when = (time: string) => h("time.aside", { datetime: time, title: time }, ago(time, now));
  const earlier = ({ time, message }: NodeEvent) => h("p", {}, sentence(message), " ", when(time));
  const item = ([{ time, node, kind, device_uuid, message }, ...rest]: [NodeEvent, ...NodeEvent[]]) =>
    h(
      "li",
      { key: JSON.stringify([time, node, kind, device_uuid]), "data-health": EVENT_SEVERITIES.get(kind) ?? "unknown" },
      h("p", {}, joined([h("b", {}, inWords(kind)), node && nodeLink(node)])),
      when(time),
      h("p.soft", {}, sentence(message)),
      rest.length > 0 &&
        h("details.soft", {}, h("summary", {}, `${whole(rest.length)} more of this kind`), rest.map(earlier)),
    );
  return h("ol.events", {}, bursts(events).map(item));
}

function verdict({ nodes, devices }: Health): Child {
  const counts = [
    devices.length > 0 && countOf(devices.length, "device"),
    nodes.length > 0 && countOf(nodes.length, "node"),
  ];
  const total = nodes.length + devices.length;
  if (total === 0) return "No trouble is known";
  return [counts.filter(Boolean).join(" and "), h("span.soft", {}, total === 1 ? " needs a look" : " need a look")];
}

export function healthView(): View {
  const content = whenAnswered(ask("health"), 480, (health) => [
    heading("Health", verdict(health)),
    h(
      "div.pair",
      {},
      panel("Now", null, null, troubles(health)),
      panel(
        "Events",
        null,
        health.events.length > 0 && saveButton("CSV", "the events", () => saveCsv("gauger-events.csv", health.events)),
        eventList(health),
      ),
    ),
  ]);
  return { title: "Health", tab: "health", content };
}
