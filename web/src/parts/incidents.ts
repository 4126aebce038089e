import type { Incident } from "../core/answers";
import { type Child, h } from "../core/dom";
import { inWords, sentence } from "../core/format";
import { ago } from "../core/time";

export function healthBadge(health: string): Child {
  return h("span.badge", { "data-health": health }, health === "unknown" ? "Health unknown" : inWords(health));
}

export function incidentList(incidents: Incident[], now: string): Child {
  const item = ({ rule, severity, since, evidence, advice }: Incident) =>
    h(
      "li",
      { "data-health": severity },
      h("p", {}, h("b", {}, inWords(rule)), h("span.soft", { title: since }, ` began ${ago(since, now)}`)),
      h("p", {}, sentence(evidence)),
      advice && h("p.soft", {}, sentence(advice)),
    );
  return incidents.length > 0 && h("ul.incidents", {}, incidents.map(item));
}
