// What surrounds every view: the bar, the notices and the foot.
import type { Answers } from "../core/answers";
import { setToken, token } from "../core/api";
import { type Child, h } from "../core/dom";
import { downloads } from "../core/download";
import { currentView, go, linkTo } from "../core/route";
import { type Asked, forgetAnswers, retry } from "../core/store";
import { isDark, toggleTheme } from "../core/theme";
import { icon, logo } from "./icons";
import { scope } from "./window";

export interface View {
  title: string;
  /** The one that it belongs under. */
  tab?: string;
  content: Child;
}

type AllAsked = Asked<Answers[keyof Answers]>[];

// Kept between views, so that the badge does not blink while one loads.
let isSimulated = false;

function tabs(current: string | undefined): Child {
  const tab = (name: string, label: string, values = {}) =>
    h("a", { href: linkTo(name, values), "aria-current": name === current && "page" }, label);
  return h(
    "nav.tabs",
    { "aria-label": "Views" },
    tab("fleet", "Fleet"),
    tab("books", "Books", scope()),
    tab("findings", "Findings", scope()),
    tab("gangs", "Gangs"),
    tab("health", "Health"),
  );
}

function jobSearch(): Child {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const id = String(new FormData(form).get("id")).trim();
    form.reset();
    if (id) go(linkTo("job", { id }));
  };
  const input = h("input", { name: "id", placeholder: "Job id", "aria-label": "Open a job by its id" });
  return h("form.search.job-search", { autocomplete: "off", on: { submit } }, icon("search"), input);
}

function localClock(time: number): string {
  return new Date(time).toLocaleTimeString("en-GB");
}

function notices(asked: AllAsked): Child {
  const stale = asked.find(({ answer, refusal }) => answer && refusal);
  const since = localClock(stale?.answeredAt ?? 0);
  return h(
    "div.notices",
    { role: "status" },
    stale &&
      h(
        "p.notice.stale",
        {},
        h("span", {}, h("b", {}, "This view is stale. "), `It is from ${since}: ${stale.refusal?.message}.`),
        h("button.button", { on: { click: retry } }, "Try again"),
      ),
    downloads.failure && h("p.notice.failure", {}, downloads.failure),
  );
}

function foot(asked: AllAsked): Child {
  const times = asked.flatMap(({ answeredAt }) => answeredAt ?? []);
  const forget = () => {
    setToken(null);
    forgetAnswers();
  };
  return h(
    "footer",
    {},
    h("span", {}, times.length > 0 && `Updated at ${localClock(Math.max(...times))}`),
    token() && h("button.link", { on: { click: forget } }, "Forget the token"),
  );
}

export function frame(view: View, asked: AllAsked): Child {
  const said = asked.map(({ answer }) => (answer && "simulated" in answer ? answer.simulated : null));
  isSimulated = said.includes(true) || (isSimulated && said.includes(null));
  const isLoading = asked.some(({ answer, refusal }) => !answer && !refusal);
  const isStale = asked.some(({ answer, refusal }) => answer && refusal);
  return [
    h("button.skip.button", { on: { click: () => document.querySelector("main")?.focus() } }, "Skip to the content"),
    h(
      "header.bar",
      {},
      h("a.brand", { href: linkTo("fleet") }, logo(), "gauger"),
      tabs(view.tab),
      isSimulated && h("span.badge.simulated", { title: "These are not real devices" }, "Simulated data"),
      jobSearch(),
      h(
        "button.icon-button",
        { "aria-label": `Use the ${isDark() ? "light" : "dark"} theme`, on: { click: toggleTheme } },
        icon(isDark() ? "sun" : "moon"),
      ),
    ),
    notices(asked),
    h("main", { key: currentView(), tabindex: -1, "aria-busy": isLoading, class: isStale && "is-stale" }, view.content),
    foot(asked),
  ];
}
