import { type Child, h } from "../core/dom";

const STROKES = {
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5 14 14",
  moon: "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z",
  sun: "M8 5.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6zM8 1v1.5M8 13.5V15M1 8h1.5M13.5 8H15M3 3l1 1M12 12l1 1M3 13l1-1M12 4l1-1",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  next: "M6 3.5 10.5 8 6 12.5",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  tick: "M3 8.5 6.5 12 13 4.5",
};

export function icon(name: keyof typeof STROKES): Child {
  return h("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: STROKES[name] }));
}

/** Three gauges, filled as far as they are used. */
export function logo(): Child {
  const gauge = (level: number, place: number) => [
    h("rect.idle", { x: place * 7, y: 0, width: 6, height: 19 - level, rx: 1.5 }),
    h("rect.used", { x: place * 7, y: 20 - level, width: 6, height: level, rx: 1.5 }),
  ];
  return h("svg.logo", { viewBox: "0 0 20 20", "aria-hidden": true }, [7, 11, 15].map(gauge));
}
