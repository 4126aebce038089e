// Waste that is worth a conversation, the largest first.
import type { Findings } from "../core/answers";
import { type Child, h } from "../core/dom";
import { amount, roundMoney, whole } from "../core/format";
import { linkWith, parameter } from "../core/route";
import { ask } from "../core/store";
import { choices, csvButton, figures, heading, joined, panel } from "../parts/controls";
import { findingList } from "../parts/finding_list";
import type { View } from "../parts/frame";
import { emptyState, whenAnswered } from "../parts/states";
import { datesForm, exactWindow, question, windowPicker, windowTitle } from "../parts/window";
import { breadcrumbs, conditions } from "./drill";

const MOST_FINDINGS = 100;
const KINDS: [string | null, string][] = [
  [null, "All"],
  ["never_used", "Never used"],
  ["gone_idle", "Gone idle"],
  ["low_use", "Low use"],
  ["unused_devices", "Unused devices"],
  ["oversized", "Oversized"],
  ["no_share", "No share"],
  ["device_fault", "Device fault"],
  ["gang_wait", "Gang wait"],
];

function totals({ count, hours, cost, currency }: Findings): Child {
  return figures([
    { label: "Findings", value: whole(count), note: "in this window" },
    { label: "At stake", value: amount(hours), unit: "h", note: "device-hours" },
    { label: "Their cost", value: roundMoney(cost, currency), note: "where there is a price" },
  ]);
}

function list({ findings, count, currency }: Findings, rank: "hours" | "cost"): Child {
  if (count === 0) {
    return emptyState("No findings in this window", "Only measured time is judged: unmeasured time is never waste.");
  }
  const rest = `These are the first ${whole(findings.length)} of ${whole(count)}. The CSV has them all.`;
  return [findingList(findings, currency, rank), count > findings.length && h("p.aside", {}, rest)];
}

export function findingsView(): View {
  const [kind, rank] = [parameter("kind"), parameter("rank") === "cost" ? "cost" : "hours"] as const;
  const values = { ...question(), kind, rank };
  const asked = ask("findings", { ...values, limit: String(MOST_FINDINGS) });
  const kinds = KINDS.map(([id, label]) => ({ label, href: linkWith({ kind: id }), isChosen: id === kind }));
  const tools = [
    choices("Rank by", [
      { label: "Hours", href: linkWith({ rank: null }), isChosen: rank === "hours" },
      { label: "Cost", href: linkWith({ rank: "cost" }), isChosen: rank === "cost" },
    ]),
    csvButton("the findings", "findings", values),
  ];
  const content = [
    heading(joined(["Findings", exactWindow(asked.answer)]), windowTitle(), windowPicker()),
    datesForm(asked.answer),
    conditions().length > 0 && breadcrumbs(),
    (asked.answer || !asked.refusal) && whenAnswered(asked, 84, totals),
    panel(
      "Findings",
      choices("Kind", kinds),
      tools,
      whenAnswered(asked, 360, (findings) => list(findings, rank)),
    ),
  ];
  return { title: "Findings", tab: "findings", content };
}
