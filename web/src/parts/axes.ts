// Where a chart's ticks go.
import type { Point } from "../core/answers";
import { clockOf, DAY, dayOf, HOUR, MINUTE, monthOf, wallClock } from "../core/time";

/** Round values from 0 to `highest` or a little beyond. */
export function valueTicks(highest: number, most: number): number[] {
  const rough = (highest || 1) / most;
  const decade = 10 ** Math.floor(Math.log10(rough));
  // The allowance keeps a rounding error from adding a whole step.
  const step = decade * ([1, 2, 2.5, 5].find((factor) => factor * decade >= rough * 0.9999) ?? 10);
  return Array.from({ length: Math.ceil((highest || 1) / step - 0.001) + 1 }, (_, place) => place * step);
}

const MONTH = 30 * DAY;
const UNITS = [15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY].concat(
  [1, 3, 12, 60].map((months) => months * MONTH),
);

function periodOf(wall: number, unit: number): number {
  // 1970 began on a Thursday, and weeks begin on Monday.
  if (unit < MONTH) return Math.floor((wall + 3 * DAY) / unit);
  const date = new Date(wall);
  return Math.floor((date.getUTCFullYear() * 12 + date.getUTCMonth()) / (unit / MONTH));
}

/** The points that begin an hour, a day, a week or a month, whichever gives no more than `most`. */
export function timeTicks(points: Point[], length: number, most: number): { time: string; label: string }[] {
  const unit = UNITS.find((one) => length / one <= most) ?? 240 * MONTH;
  const labelOf = (time: string) => {
    if (unit >= MONTH) return `${monthOf(time).slice(0, 3)} ${time.slice(0, 4)}`;
    return unit >= DAY || clockOf(time) === "00:00" ? dayOf(time) : clockOf(time);
  };
  const begins = ({ from }: Point, place: number) => {
    const before = points[place - 1];
    return periodOf(wallClock(from), unit) !== periodOf(before ? wallClock(before.from) : wallClock(from) - 1, unit);
  };
  const ticks = points.filter(begins);
  return (ticks.length > 0 ? ticks : points.slice(0, 1)).map(({ from }) => ({ time: from, label: labelOf(from) }));
}
