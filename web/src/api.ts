export interface Job {
  name: string;
  runs: number;
  learned_from: number;
  min_nodes: number;
  max_nodes: number;
  last_run: string | null;
  registered_on: string | null;
}

export interface PastRun {
  started_at: string | null;
  instance_type: string;
  nodes: number;
  input_mb: number | null;
  runtime_s: number;
  resized: boolean;
  learned_from: boolean;
  flaw: string;
}

export interface JobDetail {
  runs: PastRun[];
  models: { model: string; runs: number; error: number; bound_held: number }[];
}

export interface Prediction {
  confidence: number;
  predictions: { nodes: number; instance_type: string; input_mb: number | null; time_s: number; upper_s: number }[];
}

export interface Plan {
  clusters: { instance_type: string; nodes: number }[];
  time_s: number;
  upper_s: number;
  cost: number;
  cost_unit: string | null;
}

export interface Advice {
  feasible: boolean;
  obstacle?: string | null;
  plan: Plan | null;
  alternatives: Plan[];
  frontier?: Plan[];
  notes?: string[];
}

export interface Run {
  run_id: string;
  job: string;
  target: string;
  attached: boolean;
  policy: string;
  instance_type: string;
  started_at: string;
  state: string;
  verdict: string;
  elapsed_s: number;
  deadline_s: number;
  service_time_s: number | null;
  cost: number;
  cost_unit: string | null;
}

export type Sample = { at_s: number } & Partial<Record<string, number>>;

export interface RunDetail extends Run {
  ui: string | null;
  steps: { job: string; state: string; run_id: string | null; start_s: number | null; end_s: number | null; deadline_s: number | null; cost: number }[] | null;
  why: string | null;
  exit_status: number | null;
  output: string | null;
  decisions: { at_s: number; nodes: number; reason: string }[];
  warnings: { at_s: number; text: string }[];
  notes: { at_s: number; text: string }[];
  samples: Sample[];
}

export interface Backtest {
  job: string;
  cost_unit?: string;
  policies: { policy: string; trials: number; met_share: number; mean_cost: number; mean_tardiness_s: number; mean_resizes: number }[];
}

export type Fields = Record<string, string>;

export class Refused extends Error {}

/** The token stays in this tab, and goes only to this origin: a cookie would also go to every other port. */
export function keepToken(token: string): void {
  sessionStorage.setItem("token", token);
}

async function call<Reply>(method: string, path: string, body?: string): Promise<Reply> {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token") ?? ""}` };
  const reply = await fetch(`/api/v1${path}`, { method, headers, body });
  if (reply.status === 401) throw new Refused();
  if (reply.ok) return (await reply.json()) as Reply;
  const { error, remedy } = (await reply.json()) as { error: string; remedy?: string };
  throw new Error(remedy ? `${error}; ${remedy}` : error);
}

export function get<Reply>(path: string, fields: Fields = {}): Promise<Reply> {
  return call("GET", `${path}?${new URLSearchParams(fields).toString()}`);
}

export function post<Reply>(path: string, fields: Fields = {}): Promise<Reply> {
  return call("POST", path, JSON.stringify(fields));
}

export function jobPath(name: string): string {
  return `/jobs/${encodeURIComponent(name)}`;
}
