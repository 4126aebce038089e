// The books of a window: over time, and in a table that drills down.
import type { Point, Report, Row } from "../core/answers";
import { type Child, h } from "../core/dom";
import { download, downloads } from "../core/download";
import { amount, countOf, money } from "../core/format";
import { go, linkWith, parameters } from "../core/route";
import { type Asked, ask } from "../core/store";
import { HOUR, monthOf } from "../core/time";
import { amountColumns, figureColumn, headlineAmounts, runColumns, textColumn } from "../parts/amounts";
import { csvButton, heading, joined, menu, name, panel, saveButton } from "../parts/controls";
import type { View } from "../parts/frame";
import { hoursChart, hoursLegend } from "../parts/hours_chart";
import { icon } from "../parts/icons";
import { jobLink } from "../parts/owner";
import { emptyState, whenAnswered } from "../parts/states";
import { type Column, table } from "../parts/table";
import { datesForm, exactWindow, question, windowLink, windowPicker, windowTitle } from "../parts/window";
import { breadcrumbs, conditions, drillLink, GROUPINGS, groupings, labelOf } from "./drill";

const MOST_ROWS = "2000";
const ASKED_WITH = new Map([
  ["job", "job,job_name"],
  ["run", "run,namespace"],
]);
const CALENDAR = ["day", "week", "month"];

function nameColumn(by: string): Column<Row> {
  const cell = (row: Row) => {
    const label = name(row[by], `Unknown ${labelOf(by).toLowerCase()}`);
    const card = typeof row.job === "string" && jobLink(row.job, row, parameters("where"));
    const jobName = row.job_name && name(row.job_name);
    if (by === "run")
      return [
        card ? h("a", { href: card }, label) : label,
        h("small", {}, joined([row.user && name(row.user), jobName])),
      ];
    const drill = h("a.drill", { href: drillLink(by, row[by]) }, label, icon("next"));
    return by === "job" ? [drill, h("small", {}, joined([jobName, card && h("a", { href: card }, "Card")]))] : drill;
  };
  return { id: by, label: labelOf(by), value: (row) => row[by], cell, total: "Total" };
}

function rowsTable(report: Report, by: string): Child {
  const { rows, rows_left_out: leftOut, currency, total } = report;
  if (rows.length === 0) return emptyState("Nobody held a device", "Try a longer window, or fewer conditions.");
  const amounts = amountColumns(rows, currency, total);
  return [
    table({
      label: `The books by ${by}`,
      columns: [nameColumn(by), ...(by === "run" ? [...runColumns(), ...amounts.slice(1)] : amounts)],
      rows,
      keyOf: (row) => JSON.stringify([by, row[by], row.job_name]),
      firstOrder: CALENDAR.includes(by) ? by : "-allocated_hours",
    }),
    leftOut > 0 &&
      h("p.aside", {}, `This table and its order leave out ${countOf(leftOut, "more row")}. The total includes them.`),
  ];
}

function bill({ closed_months: closed, adjustments, amount_due: due, currency }: Report, by: string): Child {
  if (closed.length + adjustments.length === 0) return null;
  const signed = (write: (value: number | null) => string) => (value: number | null) =>
    (value && value > 0 ? "+" : "") + write(value);
  const columns = [
    textColumn("for_month", "For the month"),
    textColumn(by, labelOf(by)),
    figureColumn("allocated_hours", "Held h", signed(amount)),
    figureColumn(
      "cost",
      "Cost",
      signed((cost) => money(cost, currency)),
    ),
  ];
  const keyOf = (row: Row) => JSON.stringify([row.for_month, row[by], row.job_name]);
  const months = closed.map((month) => h("span.badge", {}, icon("lock"), `${monthOf(month)} is closed`));
  return panel(
    "The bill",
    null,
    months,
    h(
      "p.soft",
      {},
      "A closed month never changes. What arrives late, or a corrected price, is an adjustment after it.",
    ),
    adjustments.length > 0 &&
      table({
        label: "Adjustments",
        prefix: "adjustments.",
        columns,
        rows: adjustments,
        keyOf,
        firstOrder: "for_month",
      }),
    h("p.due", {}, "Amount due ", h("b", {}, money(due, currency))),
  );
}

function overTime(report: Report | undefined): Child {
  const totals = report && { ...report.total, fleet: parameters("where").length === 0 ? report.fleet : null };
  const zoom = ({ from, to }: Point) => Date.parse(to) - Date.parse(from) >= HOUR && go(windowLink({ from, to }));
  return panel(
    "Devices over time",
    null,
    [totals && hoursLegend(totals), csvButton("the chart", "timeline", question())],
    whenAnswered(ask("timeline", question()), 280, (timeline) => hoursChart(timeline, 280, zoom)),
  );
}

function breakdown(asked: Asked<Report>, by: string, fields: string): Child {
  const options = [...new Set([...GROUPINGS, by])].map((field): [string, string] => [
    field,
    `By ${labelOf(field).toLowerCase()}`,
  ]);
  const job = conditions().find(({ field }) => field === "job")?.value;
  const tools = [
    job && h("a.button", { href: jobLink(job, null, parameters("where")) }, "The job's card"),
    menu("Group by", by, options, (field) => go(linkWith({ by: field, rows: null }))),
    csvButton("the table", "report", { ...question(), by: fields }),
  ];
  return panel(
    "Who held them",
    breadcrumbs(),
    tools,
    whenAnswered(asked, 320, (report) => rowsTable(report, by)),
  );
}

function askBy(by: string) {
  const fields = ASKED_WITH.get(by) ?? by;
  return { by, fields, asked: ask("report", { ...question(), by: fields, limit: MOST_ROWS }) };
}

function isNameless({ by, asked }: ReturnType<typeof askBy>): boolean {
  const rows = asked.answer?.rows ?? [];
  return rows.length > 0 && rows.every((row) => row[by] === null);
}

/** By the first field in which anybody has a name. */
function askForRows(): ReturnType<typeof askBy> {
  const [usual, ...standIns] = groupings();
  const first = askBy(usual);
  if (!isNameless(first)) return first;
  for (const field of standIns) {
    const other = askBy(field);
    if (!isNameless(other)) return other;
  }
  return first;
}

export function booksView(): View {
  const { by, fields, asked } = askForRows();
  const report = asked.answer;
  const file = "gauger-utilisation.html";
  const save = () => void download(file, "report", { ...question(), format: "html" });
  const narrowed = conditions().map(({ value }) => name(value || null));
  const content = [
    heading(
      joined(["The books", exactWindow(report)]),
      [windowTitle(), narrowed.length > 0 && h("span.soft", {}, " of ", joined(narrowed, " / "))],
      windowPicker(),
      saveButton("Report", "the utilisation report", save, downloads.underWay.has(file)),
    ),
    datesForm(report),
    !report && asked.refusal
      ? whenAnswered(asked, 0, () => null)
      : [
          whenAnswered(asked, 84, ({ total, currency }) => headlineAmounts(total, currency)),
          overTime(report),
          breakdown(asked, by, fields),
          report && bill(report, by),
        ],
  ];
  return { title: "Books", tab: "books", content };
}
