// The amounts of the books, as headline figures and as a table's columns.
import type { Amounts, Row } from "../core/answers";
import { type Child, h } from "../core/dom";
import { amount, money, percent, roundMoney, tenths, UNKNOWN } from "../core/format";
import { between, momentOf } from "../core/time";
import { figures, meter, name } from "./controls";
import { stateBadge } from "./run_state";
import type { Column } from "./table";

/** Whether its used and idle hours say anything. Both are 0 if time was held and none of it was measured. */
export function isMeasured({ utilization_ratio, allocated_hours }: Amounts): boolean {
  return utilization_ratio !== null || allocated_hours === 0;
}

function noteOnIdle({ gang_wait_hours: hours, gang_wait_cost: cost }: Amounts, currency: string | null): string {
  if (!hours) return "held and not used";
  return `${amount(hours)} h in half-started gangs${cost === null ? "" : `, ${roundMoney(cost, currency)}`}`;
}

export function headlineAmounts(total: Amounts, currency: string | null): Child {
  const lacking = (hours: number, what: string, otherwise: string) =>
    hours > 0 ? `${amount(hours)} h ${what}` : otherwise;
  return figures([
    { label: "Held", value: amount(total.allocated_hours), unit: "h", note: "device-hours" },
    {
      label: "Utilisation",
      value: percent(total.utilization_ratio),
      note: lacking(total.unmeasured_hours, "unmeasured", "of the time held"),
    },
    {
      label: "Idle",
      value: amount(isMeasured(total) ? total.idle_hours : null),
      unit: "h",
      note: isMeasured(total) ? noteOnIdle(total, currency) : "nothing was measured",
    },
    {
      label: "Energy",
      value: amount(total.energy_kwh),
      unit: "kWh",
      note: lacking(total.unmetered_hours, "without a meter", "of the held devices"),
    },
    {
      label: "Cost",
      value: roundMoney(total.cost, currency),
      note: lacking(total.unpriced_hours, "without a price", "of the time held"),
    },
  ]);
}

export function figureColumn(id: string, label: string, write: (value: number | null) => string): Column<Row> {
  const value = (row: Row) => row[id] as number | null;
  return { id, label, value, cell: (row) => write(value(row)), isFigure: true };
}

export function textColumn(id: string, label: string, isMinor = false): Column<Row> {
  return { id, label, isMinor, value: (row) => row[id], cell: (row) => name(row[id], "N/A") };
}

export function amountColumns(rows: Row[], currency: string | null, total?: Amounts): Column<Row>[] {
  const column = (id: keyof Amounts, label: string, write: (value: number | null) => string, isMinor: boolean) => ({
    ...figureColumn(id, label, write),
    isMinor,
    total: total && write(total[id]),
  });
  const measured = (id: "used_hours" | "idle_hours" | "gang_wait_hours", label: string) => {
    const value = (amounts: Amounts) => (isMeasured(amounts) ? amounts[id] : null);
    const cell = (amounts: Amounts) => tenths(value(amounts));
    return { ...column(id, label, tenths, true), value, cell, total: total && cell(total) };
  };
  const most = rows.reduce((hours, row) => Math.max(hours, row.allocated_hours), 0);
  const split = (row: Row): [string, number][] => [
    ["used", row.used_hours],
    ["idle", row.idle_hours],
    ["unmeasured", row.unmeasured_hours],
  ];
  return [
    { id: "split", label: "Used, idle and unmeasured", cell: (row) => meter(split(row), most), isMinor: true },
    column("allocated_hours", "Held h", tenths, false),
    measured("used_hours", "Used h"),
    measured("idle_hours", "Idle h"),
    ...(rows.some((row) => row.gang_wait_hours) ? [measured("gang_wait_hours", "Gang wait h")] : []),
    column("unmeasured_hours", "Unmeasured h", tenths, true),
    column("utilization_ratio", "Use", percent, false),
    column("energy_kwh", "kWh", tenths, true),
    column("cost", "Cost", (cost) => money(cost, currency), false),
  ];
}

/** What an itemised bill adds. */
export function runColumns(): Column<Row>[] {
  const started = (row: Row) => [
    momentOf(String(row.start)),
    h("small", {}, `for ${between(String(row.start), String(row.end))}`),
  ];
  return [
    { id: "start", label: "Start", value: (row) => Date.parse(String(row.start)), cell: started, isMinor: true },
    { ...textColumn("state", "State", true), cell: ({ state }) => (state ? stateBadge(String(state)) : UNKNOWN) },
    { ...figureColumn("share", "Devices", amount), isMinor: true },
  ];
}
