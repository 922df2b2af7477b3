import type { Run } from "../api";
import { cost, duration, maybe, moment, percent } from "../format";
import { Badge, growthOf, Name, Trend } from "../parts/basics";
import type { Column } from "../parts/table";

export function isHold(run: Run): boolean {
  return run.service_time_s !== null;
}

export function hasDeadline(run: Run): boolean {
  return run.deadline_s !== 0;
}

export const RUN_COLUMNS = {
  job: { title: "Job", cell: (run) => <Name text={run.job} section="runs" id={run.run_id} />, sortBy: (run) => run.job },
  state: { title: "State", cell: (run) => <Badge state={run.standing} />, sortBy: (run) => run.standing },
  target: { title: "On", cell: (run) => <Name text={run.target} /> },
  started: { title: "Started", cell: (run) => moment(run.started_at), sortBy: (run) => run.started_at },
  time: { title: "Time", kind: "number", cell: (run) => duration(run.elapsed_s), sortBy: (run) => run.elapsed_s },
  deadline: { title: "Deadline", kind: "number", cell: (run) => hasDeadline(run) && duration(run.deadline_s) },
  forecast: { title: "Forecast", kind: "number", cell: (run) => maybe(run.forecast_s, duration) },
  progress: { title: "Done", kind: "number", cell: (run) => maybe(run.progress, percent) },
  cost: { title: "Cost", kind: "number", cell: (run) => cost(run.cost, run.cost_unit), sortBy: (run) => run.cost },
  trend: { title: "Trend", cell: (run) => <Trend growth={growthOf(run.elapsed_s, run.usual_s)} /> },
  why: { title: "Why", kind: "prose", cell: (run) => run.why },
  serviceTime: { title: "Service time", kind: "number", cell: (run) => maybe(run.sensed_service_time_s, duration) },
  serviceTarget: { title: "Target", kind: "number", cell: (run) => maybe(run.service_time_s, duration) },
} satisfies Record<string, Column<Run>>;
