// One node's devices, with their holders, processes and incidents.
import type { Device, Holding, Ps } from "../core/answers";
import { type Child, h } from "../core/dom";
import { bytes, countOf, percent, power, sentence, UNKNOWN, whole } from "../core/format";
import { linkTo, parameter } from "../core/route";
import { ask } from "../core/store";
import { ago, between } from "../core/time";
import { heading, joined, meter, name } from "../parts/controls";
import type { View } from "../parts/frame";
import { healthBadge, incidentList } from "../parts/incidents";
import { lastDay } from "../parts/last_day";
import { ownerLine } from "../parts/owner";
import { emptyState, whenAnswered } from "../parts/states";

const MOST_PROCESSES = 6;

function holdingLine(holding: Holding, isGuest: boolean, now: string): Child {
  const use = holding.utilization_ratio === null ? "unmeasured" : `${percent(holding.utilization_ratio)} use`;
  const facts = [
    isGuest ? "without a share" : holding.share < 1 && `${percent(holding.share)} share`,
    holding.since && `for ${between(holding.since, now)}`,
    holding.has_process === false ? "no process" : use,
    holding.has_process !== false && holding.memory_bytes !== null && bytes(holding.memory_bytes),
  ];
  const title = holding.job_name && h("p", {}, h("b", {}, name(holding.job_name)));
  return h("li", {}, title, h("p", {}, ownerLine(holding.owner)), h("p.aside", {}, joined(facts)));
}

function tenants({ holdings, guests, processes }: Device, now: string): Child {
  const listed = processes
    .slice(0, MOST_PROCESSES)
    .map((process) => [name(process.name, "unnamed"), ` ${process.pid}`]);
  const rest = processes.length > MOST_PROCESSES && `${whole(processes.length - MOST_PROCESSES)} more`;
  return h(
    "ul.tenants",
    {},
    holdings.map((holding) => holdingLine(holding, false, now)),
    guests.map((guest) => holdingLine(guest, true, now)),
    listed.length > 0 && h("li.aside", {}, "Processes: ", joined([...listed, rest], ", ")),
  );
}

function gauges(device: Device, isHeld: boolean): Child {
  const { utilization_ratio: use, memory_used_bytes: memory, memory_total_bytes: size } = device;
  const rest: [string, number] = use === null ? ["unmeasured", 1] : ["idle", 1 - use];
  const filled = [bytes(memory), size !== null && h("span.faint", {}, ` of ${bytes(size)}`)];
  const gauge = (label: string, text: Child, bar: Child) => h("div", {}, h("dt", {}, label), h("dd", {}, text, bar));
  return h(
    "dl.gauges",
    {},
    gauge("Use", percent(use), meter([["used", use ?? 0], ...(isHeld ? [rest] : [])], 1)),
    gauge("Memory", filled, meter([["others", size ? (memory ?? 0) : 0]], size ?? 1)),
  );
}

function cardHead({ index, uuid, model, health }: Device): Child {
  const title = h("h2", { title: uuid }, name(model, "Unknown model"));
  return h("header", {}, h("span.index", {}, String(index)), title, healthBadge(health));
}

function deviceCard(device: Device, { devices, time }: Ps): Child {
  const slices = devices.filter((slice) => slice.parent_uuid === device.uuid);
  const isHeld = [device, ...slices].some(({ holdings }) => holdings.length > 0);
  const heat = device.temperature_celsius === null ? UNKNOWN : `${whole(device.temperature_celsius)} °C`;
  const sliceCard = (slice: Device) =>
    h(
      "div.slice",
      { key: slice.uuid },
      h("h3", {}, "Slice ", name(slice.profile, "")),
      gauges(slice, slice.holdings.length > 0),
      slice.holdings.length === 0 && h("p.aside", {}, "Held by nobody"),
      tenants(slice, time),
    );
  return h(
    "article.device",
    { key: device.uuid },
    cardHead(device),
    gauges(device, isHeld),
    h(
      "p.aside",
      {},
      joined([
        `Power ${power(device.power_watts)}`,
        `Temperature ${heat}`,
        device.throttled && h("b.refused", {}, "Throttled"),
        device.silent && h("b.refused", {}, "Not answering"),
      ]),
    ),
    device.unmeasured_because && h("p.aside", {}, sentence(device.unmeasured_because)),
    !isHeld && h("p.soft", {}, "Held by nobody"),
    tenants(device, time),
    slices.map(sliceCard),
    incidentList(device.incidents, time),
  );
}

function deviceCards(ps: Ps): Child {
  const silent = ps.nodes.find((node) => node.silent);
  const physical = ps.devices.filter((device) => device.parent_uuid === null);
  const warning =
    silent && `It was last heard ${ago(silent.last_heard, ps.time)}, so its readings and holders are unknown.`;
  const card = (device: Device) =>
    silent ? h("article.device", { key: device.uuid }, cardHead(device)) : deviceCard(device, ps);
  return [
    warning && h("p.notice.silence", {}, h("span", {}, h("b", {}, "This node is silent. "), warning)),
    physical.length === 0 && emptyState("No device is known on this node"),
    h("div.devices", {}, physical.map(card)),
  ];
}

export function nodeView(): View {
  const node = parameter("name") ?? "";
  const asked = ask("ps", { node });
  const count = asked.answer?.devices.filter((device) => device.parent_uuid === null).length;
  const above = joined([h("a", { href: linkTo("fleet") }, "Fleet"), "Node", count ? countOf(count, "device") : null]);
  const books = h("a.button", { href: linkTo("books", { where: `node=${node}`, by: "user" }) }, "This node's books");
  return {
    title: node,
    tab: "fleet",
    content: [
      heading(above, name(node), books),
      whenAnswered(asked, 360, (ps) => [deviceCards(ps), lastDay(`node=${node}`)]),
    ],
  };
}
