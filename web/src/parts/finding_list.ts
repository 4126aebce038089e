import type { Finding } from "../core/answers";
import { type Child, h } from "../core/dom";
import { amount, countOf, money, sentence } from "../core/format";
import { linkTo } from "../core/route";
import { spanOf } from "../core/time";
import { joined, meter, name } from "./controls";
import { ownerLine } from "./owner";

const MOST_NODES = 3;

function whereAndWhen({ nodes, from, to }: Finding): Child {
  const links = nodes.slice(0, MOST_NODES).map((node) => h("a", { href: linkTo("node", { name: node }) }, name(node)));
  const rest = nodes.length > MOST_NODES && countOf(nodes.length - MOST_NODES, "more node");
  return joined([spanOf(from, to), nodes.length > 0 && joined([...links, rest], ", ")]);
}

export function findingList(findings: Finding[], currency: string | null, rank: "hours" | "cost"): Child {
  const most = findings.reduce((size, finding) => Math.max(size, finding[rank] ?? 0), 0);
  const item = (finding: Finding) => {
    const [hours, cost] = [`${amount(finding.hours)} h`, money(finding.cost, currency)];
    return h(
      "li",
      { key: finding.id },
      h(
        "div.finding-size",
        {},
        h("b", {}, rank === "hours" ? hours : cost),
        h("span", {}, rank === "hours" ? cost : hours),
        meter([[finding.kind === "device_fault" ? "down" : "idle", finding[rank] ?? 0]], most),
      ),
      h(
        "div",
        {},
        h("h3", {}, finding.title, finding.ongoing && h("span.badge", { "data-health": "warning" }, "Ongoing")),
        h("p", {}, ownerLine(finding.owner, finding.job_name)),
        h("p.aside", {}, whereAndWhen(finding)),
      ),
      h("div.finding-case", {}, h("p", {}, sentence(finding.evidence)), h("p.soft", {}, sentence(finding.advice))),
    );
  };
  return h("ol.findings", {}, findings.map(item));
}
