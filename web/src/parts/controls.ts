// Small pieces that several views share.
import { type Child, h } from "../core/dom";
import { download, downloads } from "../core/download";
import { UNKNOWN } from "../core/format";
import type { Parameters } from "../core/route";
import { icon } from "./icons";

export interface Choice {
  label: Child;
  href: string;
  isChosen: boolean;
}

export function choices(name: string, list: Choice[]): Child {
  const links = list.map(({ label, href, isChosen }) => h("a", { href, "aria-current": isChosen }, label));
  return h("div.choices", { role: "group", "aria-label": name }, links);
}

export function menu(name: string, value: string, options: [string, string][], choose: (value: string) => void): Child {
  const change = (event: Event) => choose((event.target as HTMLSelectElement).value);
  const items = options.map(([option, label]) => h("option", { key: option, value: option }, label));
  return h("select.button", { "aria-label": name, value, on: { change } }, items);
}

export function saveButton(label: string, what: string, click: () => void, isBusy = false): Child {
  const properties = { "aria-label": `${label}: download ${what}`, "aria-busy": isBusy, on: { click } };
  return h("button.button", properties, icon("download"), label);
}

export function csvButton(what: string, route: string, values: Parameters): Child {
  const name = `gauger-${route}.csv`;
  const click = () => void download(name, route, { ...values, format: "csv" });
  return saveButton("CSV", what, click, downloads.underWay.has(name));
}

export function heading(above: Child, title: Child, ...tools: Child[]): Child {
  const words = h("div", {}, h("p.eyebrow", {}, above), h("h1", {}, title));
  return h("div.heading", {}, words, h("div.tools", {}, tools));
}

export function panel(name: string, title: Child, tools: Child, ...content: Child[]): Child {
  const head = h("div.panel-head", {}, title ?? h("h2", {}, name), h("div.tools", {}, tools));
  return h("section.panel", { key: name, "aria-label": name, tabindex: -1 }, head, content);
}

export interface Figure {
  label: string;
  value: string;
  unit?: string;
  note?: Child;
  tone?: string;
}

export function figures(list: Figure[]): Child {
  const one = ({ label, value, unit, note, tone }: Figure) =>
    h(
      "div",
      {},
      h("dt", {}, tone && swatch(tone), label),
      h("dd.value", { class: value === UNKNOWN && "faint" }, value, value !== UNKNOWN && unit && h("small", {}, unit)),
      h("dd.note", {}, note),
    );
  return h("dl.figures", {}, list.map(one));
}

export function swatch(tone: string): Child {
  return h("i.swatch", { class: tone });
}

/** Parts side by side, as tones and sizes, on a track that stands for `whole`. */
export function meter(parts: [string, number][], whole: number): Child {
  // Beside the others it would only be a speck.
  const sliver = parts.reduce((sum, [, size]) => sum + size, 0) / 500;
  const part = ([tone, size]: [string, number]) =>
    size > sliver && h("i", { class: tone, style: { width: `${(100 * size) / whole}%` } });
  return h("span.meter", { "aria-hidden": true }, parts.map(part));
}

/** Isolated, so that a name's right-to-left marks cannot reorder the text around it. */
export function name(text: string | number | null | undefined, ifUnknown = "Unknown"): Child {
  return text === null || text === undefined ? h("em.faint", {}, ifUnknown) : h("bdi", {}, String(text));
}

export function joined(parts: Child[], separator = " · "): Child {
  return parts.filter(Boolean).map((part, place) => [place > 0 && h("span.faint", {}, separator), part]);
}
