// Files for the user. A plain link could not carry the token.
import { asRefusal, request, urlOf } from "./api";
import type { Parameters } from "./route";
import { redraw } from "./screen";

export const downloads = { underWay: new Set<string>(), failure: "" };

function save(name: string, content: Blob): void {
  const link = document.createElement("a");
  // Of this type, it is never shown as a page of our origin.
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function download(name: string, route: string, values: Parameters): Promise<void> {
  if (downloads.underWay.has(name)) return;
  downloads.underWay.add(name);
  downloads.failure = "";
  redraw();
  try {
    save(name, await (await request(urlOf(route, values), AbortSignal.timeout(120_000))).blob());
  } catch (error) {
    downloads.failure = `${name} was not saved: ${asRefusal(error).message}.`;
  }
  downloads.underWay.delete(name);
  redraw();
}

type Cell = string | number | null;

// By the rules of the server's CSV: a spreadsheet must not run a name, nor a terminal obey it.
function csvCell(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = (/^[\t\r]|^\s*[=+\-@]/.test(cell) ? "'" : "") + cell.replace(/[^\P{Cc}\t\r\n]/gu, "\uFFFD");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** For what the API has only as JSON. The records have the same members. */
export function saveCsv(name: string, records: Record<string, Cell>[]): void {
  const lines = [Object.keys(records[0] ?? {}), ...records.map(Object.values)];
  save(name, new Blob(lines.map((line) => `${line.map(csvCell).join(",")}\n`)));
}
