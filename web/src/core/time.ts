// Times as text. The books' days and months are those of the server's zone, so a time is shown as the server wrote
// it, and never moved into the browser's zone.
import { UNKNOWN } from "./format";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const MONTHS = "January February March April May June July August September October November December".split(" ");

/** What a clock on the server's wall showed, as if that were UTC. */
export function wallClock(time: string): number {
  return Date.parse(`${time.slice(0, 19)}Z`);
}

/** "January 2026", of "2026-01" or of a time. */
export function monthOf(time: string): string {
  return `${MONTHS[Number(time.slice(5, 7)) - 1] ?? time} ${time.slice(0, 4)}`;
}

export function dayOf(time: string): string {
  return `${Number(time.slice(8, 10))} ${monthOf(time).slice(0, 3)}`;
}

export function clockOf(time: string): string {
  return time.slice(11, 16);
}

export function momentOf(time: string): string {
  return `${dayOf(time)} ${time.slice(0, 4)}, ${clockOf(time)}`;
}

function zoneOf(time: string): string {
  return /Z$|\+00:00$/.test(time) ? "UTC" : `UTC${time.slice(-6)}`;
}

/** It names the offsets only if the clocks changed within it. */
export function spanOf(from: string, to: string): string {
  if (zoneOf(from) !== zoneOf(to)) return `${momentOf(from)} ${zoneOf(from)} – ${momentOf(to)} ${zoneOf(to)}`;
  if (from.slice(0, 10) === to.slice(0, 10)) return `${momentOf(from)}–${clockOf(to)}`;
  const start = from.slice(0, 4) === to.slice(0, 4) ? `${dayOf(from)}, ${clockOf(from)}` : momentOf(from);
  return `${start} – ${momentOf(to)}`;
}

export function zonedSpanOf(from: string, to: string): string {
  return zoneOf(from) === zoneOf(to) ? `${spanOf(from, to)} ${zoneOf(to)}` : spanOf(from, to);
}

export function duration(milliseconds: number): string {
  const count = (unit: number, within = Number.POSITIVE_INFINITY) => Math.floor((milliseconds % within) / unit);
  if (milliseconds < MINUTE) return `${Math.max(count(1000), 0)} s`;
  if (milliseconds < HOUR) return `${count(MINUTE)} min`;
  if (milliseconds < DAY) return `${count(HOUR)} h ${count(MINUTE, HOUR)} min`.replace(" 0 min", "");
  return `${count(DAY)} d ${count(HOUR, DAY)} h`.replace(" 0 h", "");
}

export function between(from: string | null, to: string): string {
  return from ? duration(Date.parse(to) - Date.parse(from)) : UNKNOWN;
}

/** By the server's `now`, as the browser's clock may be wrong. */
export function ago(time: string | null, now: string): string {
  return time ? `${between(time, now)} ago` : "at an unknown time";
}

/** Empty if it is no date. */
export function addDays(date: string, days: number): string {
  const moved = new Date(Date.parse(date.slice(0, 10)) + days * DAY);
  return Number.isNaN(moved.getTime()) ? "" : moved.toISOString().slice(0, 10);
}
