import type { Owner, Row } from "../core/answers";
import { type Child, h } from "../core/dom";
import { linkTo } from "../core/route";
import { joined, name } from "./controls";

/** The one name that answers for the use. */
export function ownerName(owner: Owner): string {
  return owner.user ?? owner.namespace ?? owner.account ?? "unknown";
}

/** An id is unique only within these. */
const SCOPES = ["cluster", "namespace"] as const;

/** What `scope` does not name is taken from the view's `conditions`. */
export function jobLink(id: string, scope: Owner | Row | null, conditions: string[] = []): string {
  const where = SCOPES.flatMap((field) =>
    scope?.[field] ? `${field}=${scope[field]}` : conditions.filter((condition) => condition.startsWith(`${field}=`)),
  );
  return linkTo("job", { id, where });
}

/** Who and what, with links to their books and the job's card. */
export function ownerLine(owner: Owner, jobName?: string | null): Child {
  const books = (field: "user" | "account" | "namespace" | "gang", by: string) =>
    owner[field] && h("a", { href: linkTo("books", { where: `${field}=${owner[field]}`, by }) }, name(owner[field]));
  const parts = [
    books("user", "job"),
    books("account", "user"),
    books("namespace", "pod"),
    owner.gang && ["gang ", books("gang", "pod")],
    owner.job && h("a", { href: jobLink(owner.job, owner) }, "job ", name(owner.job)),
    (jobName ?? owner.pod) && name(jobName ?? owner.pod),
  ];
  return parts.some(Boolean) ? joined(parts) : name(null, "Unknown owner");
}
