// A Kubernetes cluster's gangs: what each holds, and why it waits.
import type { Gang, Gangs } from "../core/answers";
import { type Child, h } from "../core/dom";
import { countOf, inWords, sentence, whole } from "../core/format";
import { amend, linkWith, parameter } from "../core/route";
import { ask } from "../core/store";
import { ago } from "../core/time";
import { choices, figures, heading, joined, meter, name, panel } from "../parts/controls";
import type { View } from "../parts/frame";
import { emptyState, whenAnswered, withCommands } from "../parts/states";
import { table } from "../parts/table";

type Member = Gang["members"][number];

const PAGE_ITEMS = 50;
// In the order that they are shown, with their badges' colours.
const STATES = new Map([
  ["partial", "failure"],
  ["waiting", "warning"],
  ["incomplete", "warning"],
  ["whole", "healthy"],
  ["ended", "unknown"],
]);
const BOUND_STATES = new Set(["bound", "running", "succeeded"]);

const idOf = (gang: Gang) => `${gang.namespace}/${gang.name}`;
const inState = (gangs: Gang[], ...states: string[]) =>
  states.flatMap((one) => gangs.filter(({ state }) => state === one));
const sum = (gangs: Gang[], what: "held_devices" | "awaited_devices") => gangs.reduce((all, one) => all + one[what], 0);

function memberTable(gang: Gang): Child {
  return table<Member>({
    label: "Pods",
    prefix: "pods-",
    rows: gang.members,
    keyOf: ({ uid }) => uid,
    firstOrder: "pod",
    columns: [
      { id: "pod", label: "Pod", cell: (pod) => name(pod.name), value: (pod) => pod.name },
      { id: "state", label: "State", cell: (pod) => inWords(pod.state), value: (pod) => pod.state },
      { id: "node", label: "Node", cell: (pod) => name(pod.node, "None"), value: (pod) => pod.node },
      {
        id: "devices",
        label: "Devices",
        cell: (pod) => whole(pod.devices),
        value: (pod) => pod.devices,
        isFigure: true,
      },
    ],
  });
}

function rulesLine({ dialect, rules, created }: Gang, now: string): Child {
  return joined([
    dialect === "controller" ? "declares no gang" : `${dialect} dialect`,
    rules?.mode === "NonStrict" && rules.mode,
    rules?.topology_key && ["within one ", name(rules.topology_key)],
    rules && rules.group.length > 1 && `in a group of ${whole(rules.group.length)}`,
    `created ${ago(created, now)}`,
  ]);
}

function gangItem(gang: Gang, now: string): Child {
  const { state, rules, members, reason, problem, held_devices: held, awaited_devices: awaited } = gang;
  const id = idOf(gang);
  const isOpen = parameter("gang") === id;
  const bound = members.filter((member) => BOUND_STATES.has(member.state)).length;
  const toggle = { "aria-expanded": isOpen, on: { click: () => amend({ gang: isOpen ? null : id }) } };
  return h(
    "li",
    { key: id },
    h(
      "div.finding-size",
      {},
      h("b", {}, rules && bound <= rules.min ? `${whole(bound)} of ${whole(rules.min)}` : whole(bound)),
      h("span", {}, "pods are bound"),
      meter([[state === "partial" ? "idle" : "used", bound]], Math.max(rules?.min ?? 0, bound, 1)),
    ),
    h(
      "div",
      {},
      h("h3", {}, name(id), h("span.badge", { "data-health": STATES.get(state) }, inWords(state))),
      h("p", {}, `Holds ${countOf(held, "device")}`, awaited > 0 && `, and awaits ${whole(awaited)}`),
      h("p.aside", {}, rulesLine(gang, now)),
    ),
    h(
      "div.finding-case",
      {},
      reason && h("p.reason", {}, name(sentence(reason))),
      problem && !reason?.endsWith(problem) && h("p.soft", {}, "Malformed: ", name(problem), "."),
      members.length > 0 &&
        h("button.link", toggle, `${isOpen ? "Hide" : "Show"} its ${countOf(members.length, "pod")}`),
    ),
    isOpen && h("div.members", {}, memberTable(gang)),
  );
}

function gangList({ gangs, time }: Gangs): Child {
  const chosen = parameter("state");
  const shown = inState(gangs, ...(chosen ? [chosen] : STATES.keys()));
  if (shown.length === 0) {
    return emptyState(
      "No gangs",
      chosen ? "None is in this state now." : "No pod declares one, and no job is half started.",
    );
  }
  const most = Math.max(Number(parameter("rows")) || 0, PAGE_ITEMS);
  const more = h("button.link", { on: { click: () => amend({ rows: String(most * 4) }) } }, "Show more");
  const items = shown.slice(0, most).map((gang) => gangItem(gang, time));
  return [
    h("ol.findings.gangs", {}, items),
    shown.length > most && h("p.aside", {}, `${whole(most)} of ${whole(shown.length)}. `, more),
  ];
}

function stateChoices(gangs: Gang[]): Child {
  const chosen = parameter("state");
  const present = [...STATES.keys()].filter((state) => state === chosen || inState(gangs, state).length > 0);
  const choice = (state: string | null) => ({
    label: state ? inWords(state) : "All",
    href: linkWith({ state, rows: null }),
    isChosen: state === chosen,
  });
  return present.length > 0 && choices("States", [null, ...present].map(choice));
}

function verdict(gangs: Gang[]): Child {
  const partial = inState(gangs, "partial");
  const held = countOf(sum(partial, "held_devices"), "device");
  if (partial.length > 0) {
    return [
      countOf(partial.length, "half-started gang"),
      h("span.soft", {}, ` hold${partial.length === 1 ? "s" : ""} ${held}`),
    ];
  }
  const waiting = inState(gangs, "waiting", "incomplete").length;
  return waiting > 0
    ? [countOf(waiting, "gang"), h("span.soft", {}, waiting === 1 ? " waits" : " wait")]
    : "No gang waits";
}

function overview(answer: Gangs): Child {
  const { gangs, problem, notice } = answer;
  const figure = (label: string, states: string[], what: "held_devices" | "awaited_devices") => {
    const these = inState(gangs, ...states);
    const note = `${countOf(sum(these, what), "device")} ${what === "held_devices" ? "held" : "awaited"}`;
    return { label, value: whole(these.length), note };
  };
  return [
    heading("Gangs", verdict(gangs)),
    problem && h("p.notice.failure", {}, `This may be out of date: ${problem}.`),
    notice && h("p.notice", {}, sentence(notice)),
    figures([
      figure("Partial", ["partial"], "held_devices"),
      figure("Waiting", ["waiting"], "awaited_devices"),
      figure("Incomplete", ["incomplete"], "awaited_devices"),
      figure("Whole", ["whole"], "held_devices"),
    ]),
    panel("Gangs", null, stateChoices(gangs), gangList(answer)),
  ];
}

export function gangsView(): View {
  const asked = ask("gangs");
  const content =
    asked.refusal?.status === 404 && !asked.answer
      ? emptyState("Gangs are not watched here", withCommands(sentence(asked.refusal.message)))
      : whenAnswered(asked, 480, overview);
  return { title: "Gangs", tab: "gangs", content };
}
