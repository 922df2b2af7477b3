import type { components, paths } from "../generated/api";

export type Schemas = components["schemas"];
export type Run = Schemas["Run"];
export type RunDetail = Schemas["RunDetail"];
export type Fields = Record<string, string>;

type Route = keyof paths extends infer Path ? (Path extends `/api/v1${infer Rest}` ? Rest : never) : never;
type Json<Response> = Response extends { content: { "application/json": infer Body } } ? Body : never;
type Reply<Path extends Route, Method extends "get" | "post"> = paths[`/api/v1${Path}`][Method] extends { responses: infer All }
  ? Json<All[keyof All & (200 | 202)]>
  : never;

export interface Asking {
  /** What stands for {name} in the route. */
  name?: string;
  fields?: Fields;
  signal?: AbortSignal;
}

export class ApiError extends Error {
  constructor(message: string, readonly status: number) {
    super(message);
  }
}

/** The token stays in this tab, and goes only to this origin: a cookie would also go to every other port. */
export function keepToken(token: string): void {
  sessionStorage.setItem("token", token);
}

export function hasToken(): boolean {
  return Boolean(sessionStorage.getItem("token"));
}

async function call(method: string, route: string, { name = "", fields = {}, signal }: Asking): Promise<unknown> {
  const token = sessionStorage.getItem("token");
  const query = method === "GET" ? `?${new URLSearchParams(fields).toString()}` : "";
  const reply = await fetch(`/api/v1${route.replace("{name}", encodeURIComponent(name))}${query}`, {
    method,
    signal,
    // A header cannot hold other letters, and no token does.
    headers: token ? { Authorization: `Bearer ${token.replace(/[^ -~]/g, "?")}` } : {},
    body: method === "GET" ? undefined : JSON.stringify(fields),
  }).catch(() => {
    throw new ApiError("pacer does not answer", 0);
  });
  if (reply.ok) return reply.json();
  if (reply.status === 401 && token === sessionStorage.getItem("token")) dispatchEvent(new Event("refused"));
  // A proxy's own error page is no JSON.
  const { error, remedy } = (await reply.json().catch(() => ({}))) as { error?: string; remedy?: string };
  throw new ApiError([error ?? `the server answered with status ${reply.status}`, remedy].filter(Boolean).join("; "), reply.status);
}

export function get<Path extends Route>(route: Path, asking: Asking = {}): Promise<Reply<Path, "get">> {
  return call("GET", route, asking) as Promise<Reply<Path, "get">>;
}

export function post<Path extends Route>(route: Path, asking: Asking = {}): Promise<Reply<Path, "post">> {
  return call("POST", route, asking) as Promise<Reply<Path, "post">>;
}

export type GetRoute = Route;
export type Answer<Path extends Route> = Reply<Path, "get">;
