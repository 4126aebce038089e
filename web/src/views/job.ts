// A job's card, over its whole life.
import type { Job, Point, Row, Timeline } from "../core/answers";
import { type Child, h } from "../core/dom";
import { saveCsv } from "../core/download";
import { amount, bytes, percent, power } from "../core/format";
import { linkTo, type Parameters, parameter, parameters } from "../core/route";
import { ask } from "../core/store";
import { zonedSpanOf } from "../core/time";
import { amountColumns, figureColumn, headlineAmounts, runColumns, textColumn } from "../parts/amounts";
import { type Chart, chart } from "../parts/chart";
import { csvButton, heading, joined, name, panel, saveButton } from "../parts/controls";
import { findingList } from "../parts/finding_list";
import type { View } from "../parts/frame";
import { hoursChart, hoursLegend, perHour } from "../parts/hours_chart";
import { stateBadge } from "../parts/run_state";
import { whenAnswered } from "../parts/states";
import { type Column, table } from "../parts/table";

function lifeOf({ runs }: Job): { from: string; to: string } {
  const inOrder = (times: string[]) => times.sort((one, other) => Date.parse(one) - Date.parse(other));
  return { from: inOrder(runs.map((run) => run.start))[0] ?? "", to: inOrder(runs.map((run) => run.end)).at(-1) ?? "" };
}

function facts(job: Job): Child {
  const { from, to } = lifeOf(job);
  const fact = (label: string, value: Child) => h("div", {}, h("dt", {}, label), h("dd", {}, value));
  const named = ([field, label]: [string, string]) => {
    const values = [...new Set(job.runs.flatMap((run) => run[field] ?? []))];
    const link = (value: string | number) =>
      h("a", { href: linkTo("books", { last: "all", where: `${field}=${value}` }) }, name(value));
    return values.length > 0 && fact(label, joined(values.map(link), ", "));
  };
  const labels = {
    user: "User",
    account: "Account",
    cluster: "Cluster",
    namespace: "Namespace",
    partition: "Partition",
    qos: "QOS",
  };
  return h("dl.facts", {}, Object.entries(labels).map(named), fact("Held", zonedSpanOf(from, to)));
}

function smallPlots({ points }: Timeline): Child {
  const plot = (
    title: string,
    height: (point: Point) => number | null,
    rest: Pick<Chart, "tickText" | "readings" | "top">,
    tone: string,
  ) =>
    h(
      "div",
      {},
      h("h3", {}, title),
      points.some((point) => height(point) !== null)
        ? chart({ name: title, height: 140, points, series: [{ tone, height }], ...rest })
        : h("p.aside", {}, "N/A: it was not measured."),
    );
  const use = (point: Point) => point.utilization_ratio;
  const kilowatts = (point: Point) => perHour(point.energy_kwh, point);
  return h(
    "div.pair",
    {},
    plot(
      "Utilisation",
      use,
      { top: 1, tickText: percent, readings: (point) => [{ label: "Utilisation", text: percent(use(point)) }] },
      "used",
    ),
    plot(
      "Power",
      kilowatts,
      {
        tickText: (value) => power(value * 1000).replace(".0", ""),
        readings: (point) => [{ label: "Energy, kWh", text: amount(point.energy_kwh) }],
      },
      "others",
    ),
  );
}

function runsTable({ runs, currency }: Job): Child {
  const amounts = amountColumns(runs, currency).slice(1);
  const columns = [textColumn("run", "Run"), ...runColumns(), ...amounts];
  return table({
    label: "Runs",
    prefix: "runs.",
    columns,
    rows: runs,
    keyOf: (run) => String(run.run),
    firstOrder: "start",
  });
}

function devicesTable({ devices, currency }: Job): Child {
  const place: Column<Row> = {
    ...textColumn("node", "Node"),
    cell: ({ node, device, model }) => [
      node ? h("a", { href: linkTo("node", { name: String(node) }) }, name(node)) : name(null),
      h("small", { title: device }, joined([model && name(model), device && name(String(device).slice(0, 12))])),
    ],
  };
  const memory = { ...figureColumn("peak_memory_bytes", "Peak memory", bytes), isMinor: true };
  return table({
    label: "Devices",
    prefix: "devices.",
    columns: [place, ...amountColumns(devices, currency), memory],
    rows: devices,
    keyOf: ({ node, device, model }) => JSON.stringify([node, device, model]),
    firstOrder: "node",
  });
}

function card(job: Job, question: Parameters): Child {
  const life = { ...question, ...lifeOf(job) };
  const csv = (list: "runs" | "devices") =>
    saveButton("CSV", `the ${list}`, () => saveCsv(`gauger-${list}.csv`, job[list]));
  return [
    facts(job),
    headlineAmounts(job.total, job.currency),
    job.findings.length > 0 && panel("Findings", null, null, findingList(job.findings, job.currency, "hours")),
    panel(
      "Devices over time",
      null,
      [hoursLegend({ ...job.total, fleet: null }), csvButton("the chart", "timeline", life)],
      whenAnswered(ask("timeline", life), 400, (timeline) => [hoursChart(timeline, 220), smallPlots(timeline)]),
    ),
    panel("Runs", null, csv("runs"), runsTable(job)),
    panel("Devices", null, csv("devices"), devicesTable(job)),
  ];
}

export function jobView(): View {
  const id = parameter("id") ?? "";
  const question = { id, where: parameters("where") };
  const asked = ask("job", question);
  const latest = asked.answer?.runs.at(-1);
  const title = ["Job ", name(id), latest?.job_name && h("span.soft", {}, " ", name(latest.job_name))];
  const above = joined([h("a", { href: linkTo("books") }, "The books"), "A job's card"]);
  const state = latest?.state && stateBadge(String(latest.state));
  const content = [heading(above, title, state), whenAnswered(asked, 480, (job) => card(job, question))];
  return { title: `Job ${id}`, tab: "books", content };
}
