import { type Refusal, setToken, token } from "../core/api";
import { h } from "../core/dom";
import { sentence } from "../core/format";
import { forgetAnswers } from "../core/store";
import type { View } from "../parts/frame";
import { icon } from "../parts/icons";

function submit(event: SubmitEvent): void {
  event.preventDefault();
  setToken((document.getElementById("token") as HTMLInputElement).value.trim());
  forgetAnswers();
}

export function tokenView(denial: Refusal): View {
  // It has no name, so no form can ever put it into a URL. A header takes nothing but this pattern.
  const input = { id: "token", type: "password", required: true, pattern: "[ -~]+", autocomplete: "current-password" };
  const content = h(
    "form.gate",
    { on: { submit } },
    icon("lock"),
    h("h1", {}, "These books need a token"),
    h("p.soft", {}, "It is in the file that the server was given as --token-file. Only this tab keeps it."),
    h("label", { for: "token" }, "Token"),
    h("input.button", input),
    token() && h("p.refused", { role: "alert" }, `That token was refused. ${sentence(denial.message)}`),
    h("button.button.primary", {}, "Open the books"),
  );
  return { title: "Token", content };
}
