// Every device, node by node. The fewer the nodes, the more each cell says.
import type { Fleet, FleetDevice, FleetNode } from "../core/answers";
import { type Child, h } from "../core/dom";
import { countOf, inWords, percent } from "../core/format";
import { linkTo } from "../core/route";
import { between } from "../core/time";
import { name } from "../parts/controls";
import { ownerName } from "../parts/owner";
import { byName } from "../parts/table";
import { mapHandlers, tabStopAmong } from "./fleet_pointing";
import { type Filter, holdersOf, modelOf, TONES, tally } from "./fleet_tones";

const MOST_ROWS = 16;
const MOST_CARDS = 160;

export interface MapLook {
  toneOf: (device: FleetDevice) => string;
  passes: Filter;
}

function modelsOf(fleet: Fleet, node: FleetNode): string {
  const models = new Set(node.devices.map((device) => modelOf(fleet, device) ?? "Unknown model"));
  return models.size > 1 ? "Mixed models" : ([...models][0] ?? "No devices");
}

function description(node: FleetNode): string {
  if (node.silent) return `${node.name}: silent`;
  const counts = tally(node.devices).filter(([, count]) => count > 0);
  return `${node.name}: ${counts.map(([tone, count]) => `${count} ${TONES.get(tone)}`).join(", ") || "no devices"}`;
}

function tileText(fleet: Fleet, device: FleetDevice): Child {
  const owners = [...new Set(holdersOf(fleet, device).map(ownerName))];
  const isHeld = device.state === "held";
  return [
    h("b", {}, isHeld || device.state === "unknown" ? percent(device.utilization_ratio) : inWords(device.state)),
    h("small", {}, String(device.index)),
    h("span", {}, isHeld && name(owners.join(", "))),
  ];
}

export function deviceMap(fleet: Fleet, nodes: FleetNode[], { toneOf, passes }: MapLook): Child {
  const density = nodes.length <= MOST_ROWS ? "rows" : nodes.length <= MOST_CARDS ? "cards" : "dots";
  const groups = new Map<string, FleetNode[]>();
  for (const node of [...nodes].sort((one, other) => byName(one.name, other.name))) {
    const models = modelsOf(fleet, node);
    if (!groups.get(models)?.push(node)) groups.set(models, [node]);
  }
  const tabStop = tabStopAmong([...groups.values()].flat());

  const cell = (node: FleetNode, device: FleetDevice) => {
    const ails = device.state === "held" && (device.health === "failure" || device.health === "warning");
    const classes = `${toneOf(device)}${passes(node, device) ? "" : " dimmed"}${ails ? " ailing" : ""}`;
    if (density !== "rows") return h("i", { class: classes });
    const level = device.state === "held" ? (device.utilization_ratio ?? 0) : 0;
    return h("i", { class: classes, style: { "--level": `${100 * level}%` } }, tileText(fleet, device));
  };
  const box = (node: FleetNode) =>
    h(
      "a.node",
      {
        key: node.name,
        href: linkTo("node", { name: node.name }),
        class: node.silent && "is-silent",
        tabindex: node === tabStop ? 0 : -1,
        "data-name": node.name,
        "aria-label": description(node),
      },
      density !== "dots" &&
        h(
          "span.node-name",
          {},
          name(node.name),
          node.silent && h("small", {}, `silent ${between(node.last_heard, fleet.time)}`),
        ),
      h(
        "span.cells",
        {},
        node.devices.map((device) => cell(node, device)),
      ),
    );
  const group = ([models, members]: [string, FleetNode[]]) =>
    h(
      "div.group",
      { key: models },
      h("h3", {}, name(models), h("span.faint", {}, countOf(members.length, "node"))),
      h("div.nodes", {}, members.map(box)),
    );
  return h("div.map", { class: density, on: mapHandlers(fleet) }, [...groups].map(group));
}
