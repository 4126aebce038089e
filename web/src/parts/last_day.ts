import { type Child, h } from "../core/dom";
import { linkTo } from "../core/route";
import { ask } from "../core/store";
import { panel } from "./controls";
import { colourLegend, hoursChart } from "./hours_chart";
import { icon } from "./icons";
import { whenAnswered } from "./states";

const HEIGHT = 170;

/** The books of the last 24 hours, under a view of the present. */
export function lastDay(where?: string): Child {
  const question = { last: "24h", where };
  const asked = ask("timeline", question);
  const title = h("h2", {}, h("a", { href: linkTo("books", question) }, "The last 24 hours", icon("next")));
  const plot = whenAnswered(asked, HEIGHT, (timeline) => hoursChart(timeline, HEIGHT));
  return panel("The last 24 hours", title, colourLegend(!where), plot);
}
