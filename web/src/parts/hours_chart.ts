// Where the device-hours went, step by step.
import type { Amounts, FleetHours, Point, Timeline } from "../core/answers";
import { type Child, h } from "../core/dom";
import { amount, brief, money, percent, UNKNOWN } from "../core/format";
import { HOUR } from "../core/time";
import { isMeasured } from "./amounts";
import { chart } from "./chart";
import { swatch } from "./controls";
import { emptyState } from "./states";

type Hours = Amounts & { fleet: FleetHours | null };

/** Undefined for a part of the fleet, and null where no device was watched. */
function nobodys(fleet: FleetHours | null, part: "free_hours" | "down_hours"): number | null | undefined {
  if (!fleet) return undefined;
  return fleet.capacity_hours > 0 ? fleet[part] : null;
}

const PARTS: { tone: string; label: string; of: (hours: Hours) => number | null | undefined }[] = [
  { tone: "used", label: "Used", of: (hours) => (isMeasured(hours) ? hours.used_hours : null) },
  { tone: "idle", label: "Idle", of: (hours) => (isMeasured(hours) ? hours.idle_hours : null) },
  { tone: "unmeasured", label: "Unmeasured", of: (hours) => hours.unmeasured_hours },
  { tone: "free", label: "Free", of: (hours) => nobodys(hours.fleet, "free_hours") },
  { tone: "down", label: "Down", of: (hours) => nobodys(hours.fleet, "down_hours") },
];

function partsOf(hours: Hours) {
  const known = PARTS.filter((part) => part.of(hours) !== undefined);
  const written = (value: number | null | undefined) => (value === null ? UNKNOWN : `${amount(value)} h`);
  return known.map(({ tone, label, of }) => ({ tone, label, text: written(of(hours)) }));
}

/** As a height, it makes a column's area its amount, so a step that the window or the books cut is narrower and not lower. */
export function perHour(value: number | null | undefined, point: Point): number | null {
  const { booked_from: from, booked_to: to } = point;
  return typeof value === "number" && from && to ? (value * HOUR) / (Date.parse(to) - Date.parse(from)) : null;
}

function legend(items: { tone: string; label: string; text?: string }[]): Child {
  const list = items.map(({ tone, label, text }) => h("li", {}, swatch(tone), label, h("b", {}, text)));
  return h("ul.legend", {}, list);
}

export function hoursLegend(totals: Hours): Child {
  return legend(partsOf(totals));
}

/** Free and down hours are nobody's, so only the whole fleet has them. */
export function colourLegend(isWholeFleet: boolean): Child {
  return legend(PARTS.filter(({ tone }) => isWholeFleet || (tone !== "free" && tone !== "down")));
}

export function hoursChart({ points, currency }: Timeline, height: number, open?: (point: Point) => void): Child {
  if (!points.some((point) => point.allocated_hours > 0 || point.fleet?.capacity_hours)) {
    return emptyState(
      "Nothing is booked in this window",
      "The books fill as agents watch, and as history is imported.",
    );
  }
  return chart({
    name: "Devices over time",
    height,
    points,
    open,
    series: PARTS.map(({ tone, of }) => ({ tone, height: (point) => perHour(of(point), point) })),
    tickText: brief,
    readings: (point) => [
      ...partsOf(point).reverse(),
      { label: "Utilisation", text: percent(point.utilization_ratio) },
      { label: "Cost", text: money(point.cost, currency) },
    ],
  });
}
