// The window of time and the conditions, which the books and the findings share. The fragment has them under the
// API's own names.
import type { Heading } from "../core/answers";
import { type Child, h } from "../core/dom";
import { go, linkWith, type Parameters, parameter, parameters } from "../core/route";
import { redraw } from "../core/screen";
import { addDays, monthOf, zonedSpanOf } from "../core/time";
import { choices, menu } from "./controls";

const ALL = "all";
const PRESETS = new Map([
  ["24h", "The last 24 hours"],
  ["7d", "The last 7 days"],
  ["30d", "The last 30 days"],
  ["90d", "The last 90 days"],
  [ALL, "All time"],
]);
const NO_WINDOW = { last: null, month: null, from: null, to: null };

let showsDates = false;

function chosenWindow(): Record<keyof typeof NO_WINDOW, string | null> {
  return { last: parameter("last"), month: parameter("month"), from: parameter("from"), to: parameter("to") };
}

function chosenPreset(): string | null {
  const { last, month, from, to } = chosenWindow();
  return last ?? (month || from || to ? null : "7d");
}

/** For a link to another view. */
export function scope(): Parameters {
  return { ...chosenWindow(), timezone: parameter("timezone"), where: parameters("where") };
}

/** For the API. */
export function question(): Parameters {
  return { ...scope(), last: chosenPreset() === ALL ? null : chosenPreset() };
}

export function windowLink(window: Parameters): string {
  return linkWith({ ...NO_WINDOW, ...window });
}

export function windowTitle(): string {
  const [month, preset] = [parameter("month"), chosenPreset()];
  if (month) return monthOf(month);
  return preset ? (PRESETS.get(preset) ?? `The last ${preset}`) : "Chosen dates";
}

export function exactWindow(answer: Heading | undefined): string {
  return answer?.from && answer.to ? zonedSpanOf(answer.from, answer.to) : "";
}

function monthMenu(): Child {
  const chosen = parameter("month") ?? "";
  const now = new Date();
  const recent = Array.from({ length: 24 }, (_, back) =>
    new Date(Date.UTC(now.getFullYear(), now.getMonth() - back)).toISOString().slice(0, 7),
  );
  const options = [...new Set(["", ...recent, chosen])].map((month): [string, string] => [
    month,
    month ? monthOf(month) : "Month",
  ]);
  return menu("Month", chosen, options, (month) => go(windowLink({ month: month || null })));
}

/** People name a window's last day; the API takes the first instant after it. */
export function datesForm(answer: Heading | undefined): Child {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    go(windowLink({ from: String(form.get("first")), to: addDays(String(form.get("last")), 1) }));
  };
  const field = (label: string, name: string, value: string) =>
    h("label", {}, label, h("input.button", { type: "date", name, value, required: true, min: "1970-01-02" }));
  const to = answer?.to ?? "";
  return h(
    "form.dates",
    { id: "dates", hidden: !showsDates, on: { submit } },
    field("First day", "first", answer?.from?.slice(0, 10) ?? ""),
    field("Last day", "last", addDays(to, to.includes("T00:00:00") ? -1 : 0)),
    h("button.button.primary", {}, "Show"),
  );
}

export function windowPicker(): Child {
  const presets = [...PRESETS.keys()].map((last) => ({
    label: last === ALL ? "All" : last,
    href: windowLink({ last }),
    isChosen: last === chosenPreset(),
  }));
  const click = () => {
    showsDates = !showsDates;
    redraw();
  };
  return [
    choices("Window", presets),
    monthMenu(),
    h("button.button", { "aria-expanded": showsDates, "aria-controls": "dates", on: { click } }, "Dates"),
  ];
}
