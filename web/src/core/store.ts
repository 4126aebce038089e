// The answers that the view on the screen has asked for. Each is kept under its URL, so a late one cannot land in
// another view, and is dropped as soon as a drawing no longer asks for it.
import type { Answers } from "./answers";
import { asRefusal, type Refusal, request, urlOf } from "./api";
import type { Parameters } from "./route";
import { redraw } from "./screen";

export interface Asked<Answer> {
  /** The last that came. With a `refusal` too, it is stale. */
  answer?: Answer;
  refusal?: Refusal;
  answeredAt?: number;
}

interface Entry extends Asked<Answers[keyof Answers]> {
  isLive: boolean;
  isWanted: boolean;
  dueAt: number;
  underWay?: AbortController;
}

const SECOND = 1000;
const LIVE_ROUTES = new Set<keyof Answers>(["fleet", "ps", "health", "gangs"]);
const entries = new Map<string, Entry>();

// A large fleet's answer changes only as often as its agents ship, and the books are dear to read.
function pauseAfter({ isLive, answer, refusal }: Entry): number {
  if (refusal && refusal.status >= 400 && refusal.status < 500 && !answer) return Number.POSITIVE_INFINITY;
  if (!isLive) return (refusal ? 30 : 300) * SECOND;
  return (answer && "totals" in answer && answer.totals.nodes > 100 ? 15 : 5) * SECOND;
}

async function load(url: string, entry: Entry): Promise<void> {
  entry.underWay = new AbortController();
  // The server gives up on the books after a minute.
  const patience = AbortSignal.timeout((entry.isLive ? 20 : 90) * SECOND);
  try {
    entry.answer = await (await request(url, AbortSignal.any([entry.underWay.signal, patience]))).json();
    entry.answeredAt = Date.now();
    entry.refusal = undefined;
  } catch (error) {
    entry.refusal = asRefusal(error);
  }
  entry.underWay = undefined;
  entry.dueAt = Date.now() + pauseAfter(entry);
  if (entries.get(url) === entry) redraw();
}

/** Called while drawing. The page is drawn again when the answer comes, and each time that it is refreshed. */
export function ask<Route extends keyof Answers>(route: Route, values: Parameters = {}): Asked<Answers[Route]> {
  const url = urlOf(route, values);
  let entry = entries.get(url);
  if (!entry) {
    entry = { isLive: LIVE_ROUTES.has(route), isWanted: true, dueAt: 0 };
    entries.set(url, entry);
    void load(url, entry);
  }
  entry.isWanted = true;
  return entry as Asked<Answers[Route]>;
}

/** Ends a drawing, and gives all that it asked for. */
export function settle(): Asked<Answers[keyof Answers]>[] {
  for (const [url, entry] of entries) {
    if (!entry.isWanted) {
      entry.underWay?.abort();
      entries.delete(url);
    }
    entry.isWanted = false;
  }
  return [...entries.values()];
}

export function refreshDue(): void {
  if (document.hidden) return;
  for (const [url, entry] of entries) if (!entry.underWay && entry.dueAt <= Date.now()) void load(url, entry);
}

export function retry(): void {
  for (const entry of entries.values()) {
    entry.dueAt = 0;
    if (!entry.answer) entry.refusal = undefined;
  }
  refreshDue();
  redraw();
}

export function forgetAnswers(): void {
  for (const entry of entries.values()) entry.underWay?.abort();
  entries.clear();
  redraw();
}
