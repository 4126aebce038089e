// A table that sorts by any column. The order is in the fragment, as in sort=-cost.
import { type Child, h } from "../core/dom";
import { UNKNOWN, whole } from "../core/format";
import { amend, parameter } from "../core/route";

export interface Column<Row> {
  id: string;
  label: string;
  cell: (row: Row) => Child;
  /** What it is sorted by. A column without it is a picture. */
  value?: (row: Row) => string | number | null | undefined;
  isFigure?: boolean;
  /** Left out on a narrow screen. */
  isMinor?: boolean;
  total?: Child;
}

export interface Table<Row> {
  label: string;
  /** Begins the names of its parameters, where a view has several tables. */
  prefix?: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf: (row: Row) => string;
  firstOrder: string;
}

const PAGE_ROWS = 50;
export const byName = new Intl.Collator("en", { numeric: true }).compare;

// Unknown comes last, whichever way the rest runs.
function sorted<Row>(rows: Row[], { value }: Column<Row>, direction: number): Row[] {
  return [...rows].sort((first, second) => {
    const [one, other] = [value?.(first) ?? null, value?.(second) ?? null];
    if (one === null || other === null) return Number(one === null) - Number(other === null);
    return direction * (typeof one === "number" ? one - Number(other) : byName(one, String(other)));
  });
}

export function table<Row>({ label, prefix = "", columns, rows, keyOf, firstOrder }: Table<Row>): Child {
  const columnOf = (order: string | null) => columns.find(({ id }) => order === id || order === `-${id}`);
  const chosen = parameter(`${prefix}sort`);
  const order = chosen && columnOf(chosen) ? chosen : firstOrder;
  const [sortedBy, descends] = [columnOf(order), order.startsWith("-")];
  const most = Math.max(Number(parameter(`${prefix}rows`)) || 0, PAGE_ROWS);
  const shown = (sortedBy ? sorted(rows, sortedBy, descends ? -1 : 1) : rows).slice(0, most);

  const classOf = ({ isFigure, isMinor, value }: Column<Row>) =>
    [isFigure && "figure", isMinor && "minor", !value && "picture"].filter(Boolean).join(" ");
  const head = (column: Column<Row>) => {
    const willDescend = column === sortedBy ? !descends : column.isFigure;
    const click = () => amend({ [`${prefix}sort`]: `${willDescend ? "-" : ""}${column.id}` });
    const direction = column === sortedBy ? (descends ? "descending" : "ascending") : null;
    const words = column.value ? h("button", { on: { click } }, column.label) : h("span.unseen", {}, column.label);
    return h("th", { key: column.id, scope: "col", class: classOf(column), "aria-sort": direction }, words);
  };
  const line = (key: string, contentOf: (column: Column<Row>) => Child) => {
    const cell = (column: Column<Row>, place: number) => {
      const content = contentOf(column);
      const tone = content === UNKNOWN || content === "0" ? " faint" : "";
      return h(place > 0 ? "td" : "th", { class: classOf(column) + tone, scope: place === 0 && "row" }, content);
    };
    return h("tr", { key }, columns.map(cell));
  };
  const body = shown.map((row) => line(keyOf(row), (column) => column.cell(row)));
  const foot = columns[0]?.total && line("total", (column) => column.total);
  const more = () => amend({ [`${prefix}rows`]: String(most * 4) });
  const parts = [h("thead", {}, h("tr", {}, columns.map(head))), h("tbody", {}, body), h("tfoot", {}, foot)];
  return [
    h("div.scroller", {}, h("table", { "aria-label": label }, parts)),
    rows.length > most &&
      h(
        "p.aside",
        {},
        `${whole(most)} of ${whole(rows.length)} rows. `,
        h("button.link", { on: { click: more } }, "Show more"),
      ),
  ];
}
