import { h, render } from "./core/dom";
import { downloads } from "./core/download";
import { currentView, linkTo } from "./core/route";
import { redraw, startDrawing } from "./core/screen";
import { refreshDue, settle } from "./core/store";
import { followTheme } from "./core/theme";
import { frame, type View } from "./parts/frame";
import { hidePeek, redrawPeek } from "./parts/peek";
import { emptyState } from "./parts/states";
import { booksView } from "./views/books";
import { findingsView } from "./views/findings";
import { fleetView } from "./views/fleet";
import { gangsView } from "./views/gangs";
import { healthView } from "./views/health";
import { jobView } from "./views/job";
import { nodeView } from "./views/node";
import { tokenView } from "./views/token";

const VIEWS = new Map<string, () => View>([
  ["fleet", fleetView],
  ["node", nodeView],
  ["books", booksView],
  ["job", jobView],
  ["findings", findingsView],
  ["gangs", gangsView],
  ["health", healthView],
]);

function unknownView(): View {
  const home = h("a", { href: linkTo("fleet") }, "Go to the fleet");
  return { title: "No such view", content: emptyState("There is no such view", home) };
}

let shownView = "";

function draw(): void {
  const wanted = (VIEWS.get(currentView()) ?? unknownView)();
  const asked = settle();
  const denial = asked.find(({ refusal }) => refusal?.status === 401)?.refusal;
  const view = denial ? tokenView(denial) : wanted;
  document.title = `${view.title} · gauger`;
  render(document.getElementById("app") as Element, frame(view, denial ? [] : asked));
  redrawPeek();

  const shown = denial ? "token" : currentView();
  if (shown === shownView) return;
  if (shownView) scrollTo(0, 0);
  if (denial) document.getElementById("token")?.focus();
  shownView = shown;
}

addEventListener("hashchange", () => {
  downloads.failure = "";
  hidePeek();
  redraw();
});
addEventListener("keydown", (event) => event.key === "Escape" && hidePeek());
setInterval(refreshDue, 1000);
startDrawing(draw);
followTheme();
