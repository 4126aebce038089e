// Requests to the agent or hub that served the page.
import { type Parameters, queryOf } from "./route";

const TOKEN_KEY = "gauger.token";

export class Refusal extends Error {
  /** The status is 0 if no answer came. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function token(): string | null {
  return sessionStorage.getItem(TOKEN_KEY);
}

export function setToken(value: string | null): void {
  if (value === null) sessionStorage.removeItem(TOKEN_KEY);
  else sessionStorage.setItem(TOKEN_KEY, value);
}

/** Beside the page, which a proxy may serve under any path, with or without a closing slash. */
export function urlOf(route: string, values: Parameters): string {
  return `${location.origin}${location.pathname.replace(/\/$/, "")}/api/v1/${route}${queryOf(values)}`;
}

export async function request(url: string, signal: AbortSignal): Promise<Response> {
  const secret = token();
  const headers: HeadersInit = secret ? { Authorization: `Bearer ${secret}` } : {};
  const response = await fetch(url, { headers, signal, cache: "no-store" });
  if (response.ok) return response;
  // A proxy's refusal is not JSON.
  const body: { error?: unknown } | null = await response.json().catch(() => null);
  const why = typeof body?.error === "string" ? body.error : `the server answered with status ${response.status}`;
  throw new Refusal(response.status, why);
}

export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof SyntaxError) return new Refusal(0, "the answer is not gauger's; is a proxy in the way?");
  const isLate = error instanceof DOMException && error.name === "TimeoutError";
  return new Refusal(0, isLate ? "the server did not answer in time" : "the server cannot be reached");
}
