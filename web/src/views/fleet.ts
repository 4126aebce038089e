// The fleet now.
import type { Fleet, FleetDevice, FleetNode, Holder } from "../core/answers";
import { type Child, h } from "../core/dom";
import { saveCsv } from "../core/download";
import { countOf, percent, power, whole } from "../core/format";
import { amend, linkTo, linkWith, parameter } from "../core/route";
import { ask } from "../core/store";
import { choices, figures, heading, meter, name, panel, saveButton, swatch } from "../parts/controls";
import type { View } from "../parts/frame";
import { icon } from "../parts/icons";
import { lastDay } from "../parts/last_day";
import { ownerName } from "../parts/owner";
import { emptyState, whenAnswered } from "../parts/states";
import { deviceMap } from "./fleet_map";
import {
  chosenFilter,
  colourOwners,
  devicesByOwner,
  type Filter,
  holdersOf,
  modelOf,
  TONES,
  tally,
  toneByUse,
} from "./fleet_tones";

const MOST_OWNERS = 10;
const MOST_IDLERS = 5;
// A larger fleet's map fills the screen, and its day is too dear to read at every visit.
const MOST_NODES_WITH_DAY = 160;

function headline({ totals, nodes }: Fleet): Child {
  const { devices, held_devices: held, unknown_devices: unknown, silent_nodes: silent, down_devices: down } = totals;
  const title =
    unknown === devices
      ? `Nothing is heard of ${countOf(devices, "device")}`
      : [whole(held), h("span.soft", {}, ` of ${countOf(devices, "device")} ${held === 1 ? "is" : "are"} held`)];
  const known = (count: number) => whole(unknown === devices ? null : count);
  const toHealth = (text: string) => h("a", { href: linkTo("health") }, text);
  // The books call only an unheld device down, but a 0 must not hide one that has failed under a job.
  const failed = nodes
    .flatMap((node) => node.devices)
    .filter((one) => one.state === "held" && one.health === "failure");
  const downNote = failed.length > 0 ? `and ${whole(failed.length)} failed while held` : "lost or failed";
  return [
    heading("The fleet now", title),
    figures([
      { label: "Utilisation", value: percent(totals.utilization_ratio), note: "of the measured devices" },
      { label: "Power", value: power(totals.power_watts), note: "of the metered devices" },
      { label: "Free", value: known(totals.free_devices), note: "held by nobody" },
      { label: "Down", value: known(down), note: down + failed.length > 0 ? toHealth(downNote) : downNote },
      {
        label: "Nodes",
        value: whole(totals.nodes),
        note: silent > 0 ? toHealth(`${whole(silent)} silent`) : "none silent",
      },
    ]),
  ];
}

function toggleLink(choice: string, value: string, ...content: Child[]): Child {
  const isChosen = parameter(choice) === value;
  return h(
    "a",
    { key: value, href: linkWith({ [choice]: isChosen ? null : value }), "aria-current": isChosen },
    content,
  );
}

function legend(devices: FleetDevice[], byHolder: boolean): Child {
  const isDrawn = (tone: string, count: number) =>
    (count > 0 || parameter("only") === tone) && (!byHolder || ["free", "down", "silent"].includes(tone));
  const item = ([tone, count]: [string, number]) =>
    isDrawn(tone, count) && toggleLink("only", tone, swatch(tone), TONES.get(tone), h("b", {}, whole(count)));
  return h("div.legend", { role: "group", "aria-label": "Show only" }, tally(devices).map(item));
}

function ownerList(owners: [string, FleetDevice[]][], toneOf?: (owner: string) => string): Child {
  const most = owners[0]?.[1].length ?? 0;
  const item = ([owner, devices]: [string, FleetDevice[]]) => {
    const bar = meter(toneOf ? [[toneOf(owner), devices.length]] : tally(devices), most);
    return toggleLink("holder", owner, name(owner), h("b", {}, whole(devices.length)), bar);
  };
  const rest = owners.length - MOST_OWNERS;
  return h(
    "div.owners",
    { role: "group", "aria-label": "Who holds them" },
    h("h3", {}, "Who holds them", h("span.faint", {}, "devices")),
    owners.length > 0 ? owners.slice(0, MOST_OWNERS).map(item) : h("p.aside", {}, "Nobody that is known"),
    rest > 0 && h("p.aside", {}, `and ${whole(rest)} more`),
  );
}

function idleList(owners: [string, FleetDevice[]][]): Child {
  const idlers = owners
    .map(([owner, devices]) => ({ owner, count: devices.filter((device) => toneByUse(device) === "idle").length }))
    .filter(({ count }) => count > 0)
    .sort((one, other) => other.count - one.count)
    .slice(0, MOST_IDLERS);
  const item = ({ owner, count }: (typeof idlers)[number]) =>
    h(
      "a",
      { key: owner, href: linkWith({ holder: owner, only: "idle", filter: null }) },
      name(owner),
      h("b", {}, whole(count)),
      meter([["idle", count]], owners[0]?.[1].length ?? count),
    );
  const title = h("h3", {}, "Held and idle", h("span.faint", {}, "devices"));
  return (
    idlers.length > 0 && h("div.owners", { role: "group", "aria-label": "Held and idle" }, title, idlers.map(item))
  );
}

/** A line for each holder of each device, and one for a device without any. */
function saveDevices(fleet: Fleet, nodes: FleetNode[], passes: Filter): void {
  const nobody: Omit<Holder, "cluster"> = {
    user: null,
    account: null,
    namespace: null,
    job: null,
    job_name: null,
    pod: null,
  };
  const recordsOf = (node: FleetNode, device: FleetDevice) => {
    const { holders, ...readings } = device;
    const facts = { time: fleet.time, node: node.name, ...readings, model: modelOf(fleet, device), ...nobody };
    return holders.length > 0 ? holdersOf(fleet, device).map((holder) => ({ ...facts, ...holder })) : [facts];
  };
  const shown = (node: FleetNode) => node.devices.filter((device) => passes(node, device));
  saveCsv(
    "gauger-fleet.csv",
    nodes.flatMap((node) => shown(node).flatMap((device) => recordsOf(node, device))),
  );
}

function mapPanel(fleet: Fleet): Child {
  const byHolder = parameter("colour") === "holder";
  const passes = chosenFilter(fleet);
  const nodes = fleet.nodes.filter((node) => passes(node) || node.devices.some((device) => passes(node, device)));
  const owners = devicesByOwner(fleet);
  const toneOfOwner = colourOwners(owners.map(([owner]) => owner));
  const toneOf = (device: FleetDevice) => {
    const holder = byHolder && device.state === "held" && holdersOf(fleet, device)[0];
    return holder ? toneOfOwner(ownerName(holder)) : toneByUse(device);
  };
  const input = (event: Event) => amend({ filter: (event.target as HTMLInputElement).value || null });
  const filter = { type: "search", placeholder: "Node, user, job or model", "aria-label": "Filter the devices" };
  const tools = [
    h("label.search", {}, icon("search"), h("input", { ...filter, value: parameter("filter") ?? "", on: { input } })),
    choices("Colour by", [
      { label: "Use", href: linkWith({ colour: null }), isChosen: !byHolder },
      { label: "Holder", href: linkWith({ colour: "holder" }), isChosen: byHolder },
    ]),
    saveButton("CSV", "these devices", () => saveDevices(fleet, nodes, passes)),
  ];
  const isFiltered = ["filter", "only", "holder"].some(parameter);
  const clear = h("a", { href: linkWith({ filter: null, only: null, holder: null }) }, "Show all");
  const map = h(
    "div",
    {},
    isFiltered &&
      nodes.length > 0 &&
      h("p.matches", {}, `${whole(nodes.length)} of ${countOf(fleet.nodes.length, "node")}. `, clear),
    nodes.length > 0 ? deviceMap(fleet, nodes, { toneOf, passes }) : emptyState("No device matches", clear),
  );
  const all = fleet.nodes.flatMap((node) => node.devices);
  const lists = h("aside", {}, ownerList(owners, byHolder ? toneOfOwner : undefined), idleList(owners));
  return panel("Devices", legend(all, byHolder), tools, h("div.beside", {}, map, lists));
}

function withoutDevices({ role, nodes }: Fleet): Child {
  const books = [" Imported history is in ", h("a", { href: linkTo("books", { last: "all" }) }, "the books"), "."];
  const doctor = [h("code", {}, "gauger doctor"), " on a node tells what it can see."];
  return [
    heading("The fleet now", "No devices"),
    role === "hub" && nodes.length === 0
      ? emptyState("No agent has reported yet", "Start one with ", h("code", {}, "gauger agent --hub URL"), ".", books)
      : emptyState("No GPU or NPU was found", doctor, books),
  ];
}

export function fleetView(): View {
  const content = whenAnswered(ask("fleet"), 480, (fleet) =>
    fleet.totals.devices === 0
      ? withoutDevices(fleet)
      : [headline(fleet), mapPanel(fleet), fleet.nodes.length <= MOST_NODES_WITH_DAY && lastDay()],
  );
  return { title: "Fleet", tab: "fleet", content };
}
