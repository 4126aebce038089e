// Stacked steps over time, with a readout that follows the pointer or the arrow keys.
import type { Point } from "../core/answers";
import { type Child, h } from "../core/dom";
import { UNKNOWN } from "../core/format";
import { redraw, widthOf } from "../core/screen";
import { spanOf } from "../core/time";
import { timeTicks, valueTicks } from "./axes";
import { swatch } from "./controls";

export interface Series {
  tone: string;
  /** Null draws nothing. */
  height: (point: Point) => number | null;
}

export interface Reading {
  label: string;
  text: string;
  tone?: string;
}

export interface Chart {
  name: string;
  height: number;
  points: Point[];
  series: Series[];
  /** The least that the axis reaches. */
  top?: number;
  tickText: (value: number) => string;
  readings: (point: Point) => Reading[];
  /** Called on Enter or a double click. */
  open?: (point: Point) => void;
}

const [LEFT, TOP, BOTTOM] = [44, 8, 24];

/** Where the readout is. One chart has it at a time. */
let cursor: { chart: string; place: number } | undefined;

function moveCursor(to: typeof cursor): void {
  if (to?.chart === cursor?.chart && to?.place === cursor?.place) return;
  cursor = to;
  redraw();
}

/** Of a step in which the books begin or end, only their part is drawn and named. */
function extentOf(point: Point): [from: string, to: string] {
  return [point.booked_from ?? point.from, point.booked_to ?? point.to];
}

/** Each series is a tinted area under a line of its full colour. A step without it breaks both. */
function layers({ points, series }: Chart, x: (time: string) => number, y: (value: number) => number): Child {
  const floors = points.map(() => 0);
  const drawn = series.map(({ tone, height }) => {
    let [area, edge, reached] = ["", "", -1];
    points.forEach((point, place) => {
      const floor = floors[place] ?? 0;
      const ceiling = floor + (height(point) ?? 0);
      floors[place] = ceiling;
      const [from, to] = extentOf(point);
      const [left, right] = [x(from), x(to)];
      // Alone, a measured zero keeps its line, which tells it from a gap.
      const isDrawn = series.length === 1 ? height(point) !== null : y(ceiling) < y(floor);
      if (!isDrawn || right <= left) return;
      area += `M${left} ${y(floor)}V${y(ceiling)}H${right}V${y(floor)}z`;
      edge += `${reached === left ? "V" : `M${left} `}${y(ceiling)}H${right}`;
      reached = right;
    });
    return { area: h(`path.series.${tone}`, { d: area }), edge: h(`path.edge.${tone}`, { d: edge }) };
  });
  return [drawn.map(({ area }) => area), drawn.map(({ edge }) => edge).reverse()];
}

function readout(point: Point, readings: Reading[], side: Record<string, string>): Child {
  const line = ({ label, text, tone }: Reading) => [h("dt", {}, tone && swatch(tone), label), h("dd", {}, text)];
  const title = h("b", {}, spanOf(...extentOf(point)));
  return h("div.readout", { style: side }, title, h("dl", {}, readings.map(line)));
}

function hatching(): Child {
  const tile = { id: "hatching", width: 5, height: 5, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" };
  return h("pattern", tile, h("rect.ground", { width: 5, height: 5 }), h("rect.stripe", { width: 2, height: 5 }));
}

export function chart(spec: Chart): Child {
  const { name, height, points, series, tickText, open } = spec;
  const readings = (point: Point) =>
    point.booked_from ? spec.readings(point) : [{ label: "Outside the books", text: UNKNOWN }];
  const width = widthOf(name);
  const start = Date.parse(points[0]?.from ?? "");
  const length = Date.parse(points.at(-1)?.to ?? "") - start;
  const stack = (point: Point) => series.reduce((sum, one) => sum + (one.height(point) ?? 0), 0);
  const highest = points.reduce((most, point) => Math.max(most, stack(point)), spec.top ?? 0);
  const ticks = valueTicks(highest, height > 200 ? 5 : 3);
  const x = (time: string) => Math.round(LEFT + ((Date.parse(time) - start) / length) * (width - LEFT));
  const y = (value: number) => Math.round(height - BOTTOM - (value / (ticks.at(-1) ?? 1)) * (height - BOTTOM - TOP));

  const last = points.length - 1;
  const place = cursor?.chart === name ? Math.min(cursor.place, last) : undefined;
  const [chosen, spoken] = [points[place ?? -1], points[place ?? last]];
  const moveTo = (to: number) => moveCursor({ chart: name, place: Math.max(0, Math.min(to, last)) });
  const follow = (event: PointerEvent) => {
    const at = event.clientX - (event.currentTarget as Element).getBoundingClientRect().left;
    moveTo(at >= width ? last : points.findIndex((point) => x(point.to) > at));
  };
  const keydown = (event: KeyboardEvent) => {
    const steps = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -last, End: last }[event.key];
    if (event.key === "Enter" && chosen) open?.(chosen);
    if (event.key === "Escape") moveCursor(undefined);
    if (steps === undefined || event.altKey) return;
    event.preventDefault();
    moveTo((place ?? last) + steps);
  };
  const said = (point: Point) => readings(point).map(({ label, text }) => `${label} ${text}`);

  const drawing = h(
    "svg",
    { width, height, "aria-hidden": true },
    hatching(),
    ticks.map((tick) => [
      h("line.rule", { x1: LEFT, x2: width, y1: y(tick) + 0.5, y2: y(tick) + 0.5 }),
      h("text.value", { x: LEFT - 8, y: y(tick) + 4 }, tickText(tick)),
    ]),
    timeTicks(points, length, (width - LEFT) / 72)
      .filter(({ time }) => x(time) < width - 44)
      .map(({ time, label }) => [
        h("line.tick", { x1: x(time) + 0.5, x2: x(time) + 0.5, y1: y(0), y2: height - 4 }),
        h("text", { x: x(time) + 5, y: height - 6 }, label),
      ]),
    layers(spec, x, y),
    chosen &&
      h("path.cursor", {
        d: `M${x(chosen.from) - 0.5} ${TOP - 0.5}H${x(chosen.to) - 0.5}V${y(0) + 0.5}H${x(chosen.from) - 0.5}z`,
      }),
  );
  const beside = (point: Point): Record<string, string> =>
    x(point.from) > width / 2
      ? { right: `min(${width - x(point.from) + 10}px, 100% - var(--width))` }
      : { left: `min(${x(point.to) + 10}px, 100% - var(--width))` };
  return h(
    "div.chart",
    {
      "data-measure": name,
      role: "slider",
      tabindex: 0,
      "aria-label": name,
      "aria-valuemin": 0,
      "aria-valuemax": last,
      "aria-valuenow": place ?? last,
      "aria-valuetext": spoken && `${spanOf(...extentOf(spoken))}: ${said(spoken).join(", ")}`,
      style: { height: `${height}px` },
      on: {
        keydown,
        pointerdown: follow,
        pointermove: follow,
        // A finger leaves as soon as it is lifted.
        pointerleave: (event) => event.pointerType !== "touch" && moveCursor(undefined),
        focus: () => moveTo(cursor?.chart === name ? cursor.place : last),
        blur: () => cursor?.chart === name && moveCursor(undefined),
        dblclick: () => chosen && open?.(chosen),
      },
    },
    drawing,
    chosen && readout(chosen, readings(chosen), beside(chosen)),
  );
}
