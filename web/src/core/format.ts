// Figures as text. Unknown is N/A, and a small amount is never rounded to nothing.

export const UNKNOWN = "N/A";

type Figure = number | null | undefined;

const formats = new Map<string, Intl.NumberFormat>();

function written(value: number, options: Intl.NumberFormatOptions): string {
  const name = JSON.stringify(options);
  const format = formats.get(name) ?? new Intl.NumberFormat("en", options);
  formats.set(name, format);
  // Adding 0 mends a negative zero.
  return format.format(value + 0).replace("-", "−");
}

function decimals(count: number): Intl.NumberFormatOptions {
  return { minimumFractionDigits: count, maximumFractionDigits: count };
}

export function whole(value: Figure): string {
  return typeof value === "number" ? written(value, decimals(0)) : UNKNOWN;
}

/** For a column, whose points line up. */
export function tenths(value: Figure): string {
  if (typeof value !== "number") return UNKNOWN;
  if (value > 0 && value < 0.05) return "<0.1";
  return written(value, Math.abs(value) < 0.05 ? { maximumSignificantDigits: 2 } : decimals(1));
}

/** For hours and energy that stand alone. */
export function amount(value: Figure): string {
  if (value && Math.abs(value) < 0.1) return written(value, { maximumSignificantDigits: 2 });
  return Math.abs(value ?? 0) < 1000 ? tenths(value) : whole(value);
}

export function brief(value: number): string {
  return written(value, { notation: "compact", maximumSignificantDigits: 3 });
}

export function percent(ratio: Figure): string {
  if (typeof ratio !== "number") return UNKNOWN;
  return ratio > 0 && ratio < 0.005 ? "<1%" : `${whole(ratio * 100)}%`;
}

/** A site's currency may be any word, such as "credits". */
export function money(value: Figure, currency: string | null, places = 2): string {
  if (typeof value !== "number") return UNKNOWN;
  const isTiny = value !== 0 && Math.abs(value) < 0.01;
  const digits = isTiny ? { maximumSignificantDigits: 2 } : decimals(places);
  if (currency && /^[A-Z]{3}$/.test(currency)) return written(value, { style: "currency", currency, ...digits });
  return [written(value, digits), currency ?? []].flat().join(" ");
}

/** For a headline, where the cents of a large sum are in the way. */
export function roundMoney(value: Figure, currency: string | null): string {
  return money(value, currency, Math.abs(value ?? 0) < 1000 ? 2 : 0);
}

export function bytes(value: Figure): string {
  if (typeof value !== "number") return UNKNOWN;
  return value < 2 ** 30 ? `${whole(value / 2 ** 20)} MiB` : `${amount(value / 2 ** 30)} GiB`;
}

export function power(watts: Figure): string {
  if (typeof watts !== "number") return UNKNOWN;
  if (watts >= 1e6) return `${written(watts / 1e6, decimals(2))} MW`;
  return watts >= 1000 ? `${amount(watts / 1000)} kW` : `${whole(watts)} W`;
}

export function countOf(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "device_down" as "Device down". */
export function inWords(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/** The API's messages begin in lower case, and have no full stop. */
export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}
