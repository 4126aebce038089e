// What stands in for content that is loading, refused or empty.
import { type Child, h } from "../core/dom";
import { sentence } from "../core/format";
import { type Asked, retry } from "../core/store";

export function emptyState(title: string, ...advice: Child[]): Child {
  return h("div.state.empty", {}, h("h2", {}, title), h("p", {}, advice));
}

/** The server's messages put a command between backticks. */
export function withCommands(text: string): Child {
  return text.split(/`(gauger [^`]*)`/).map((part, place) => (place % 2 ? h("code", {}, part) : part));
}

/** The height is that of the loading state, and about the content's, so that the page does not jump. */
export function whenAnswered<Answer>(asked: Asked<Answer>, height: number, show: (answer: Answer) => Child): Child {
  const { answer, refusal } = asked;
  if (answer) return show(answer);
  if (!refusal) return h("div.state.loading", { style: { height: `${height}px` } }, "Loading…");
  return h(
    "div.state.error",
    { role: "alert" },
    h("h2", {}, refusal.status === 404 ? "Not found" : "This could not be loaded"),
    h("p", {}, withCommands(sentence(refusal.message))),
    h("button.button", { on: { click: retry } }, "Try again"),
  );
}
