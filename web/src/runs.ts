import { get, post, type Run, type RunDetail, type Sample } from "./api";
import { Chart, type Axis, type Row, type Series } from "./chart";
import { button, element, facts, fill, hint, link, problem, table, verdict, type Child } from "./dom";
import { cost, duration, moment, money, percent, plain } from "./format";

const REFRESH_MS = 2000;
const TIME: Axis = { label: "Time", format: duration };
const SHARE: Axis = { label: "Share", format: percent };
const COUNT: Axis = { label: "Count", format: plain, whole: true };

function runTable(caption: string, runs: Run[]): HTMLElement {
  const rows = runs.map((run) => [
    link(run.job, "runs", run.run_id), verdict(run.verdict), run.target, moment(run.started_at), duration(run.elapsed_s),
    run.service_time_s || run.deadline_s ? duration(run.service_time_s ?? run.deadline_s) : "", cost(run.cost, run.cost_unit),
  ]);
  return table(caption, ["Job", "State", "On", "Started", " Time", " Goal", " Cost"], rows);
}

export async function runsView(): Promise<Child[]> {
  const { runs } = await get<{ runs: Run[] }>("/runs", { limit: "200" });
  return [element("h1", {}, "Runs"), runs.length ? runTable("Newest first", runs)
    : hint("pacer has run nothing yet. Start a run in the planner, or:", "pacer run --deadline 45m -- spark-submit job.py")];
}

export async function holdsView(): Promise<Child[]> {
  const { holds } = await get<{ holds: Run[] }>("/holds", { limit: "200" });
  return [element("h1", {}, "Held clusters"), holds.length ? runTable("Newest first", holds)
    : hint("No cluster is held. To keep a shared cluster's service time:", "pacer hold --service-time 2m --on TARGET")];
}

type Panel = [title: string, y: Axis, series: Series[], values: (sample: Sample, run: RunDetail) => (number | null | undefined)[], band?: boolean];

const NODES: Panel = ["Nodes", COUNT, [{ label: "Working", colour: "main", look: "steps" }, { label: "Wanted", colour: "second", look: "steps" }],
  (at) => [at.nodes, at.wanted]];
const COST: Panel = ["Cost", { label: "Cost", format: money }, [{ label: "Spent", colour: "main" }], (at) => [at.cost]];

const JOB_PANELS: Panel[] = [
  ["Progress against the deadline", SHARE, [{ label: "Work done", colour: "main" }, { label: "Deadline used", colour: "limit", look: "dashed" }],
    (at, run) => [at.progress, run.deadline_s > 0 ? at.at_s / run.deadline_s : 1]],
  ["Forecast finish", TIME, [{ label: "Forecast", colour: "main" }, { label: "Bound", colour: "main", look: "dashed" }, { label: "Deadline", colour: "limit", look: "dashed" }],
    (at, run) => [at.finish_s, at.is_guess ? undefined : at.upper_s, run.deadline_s], true],
  NODES,
  ["Utilisation", SHARE, [{ label: "Slots busy", colour: "main" }, { label: "Workers' CPU", colour: "second" }], (at) => [at.busy, at.worker_cpu]],
  COST,
];

const HOLD_PANELS: Panel[] = [
  ["Service time", TIME, [{ label: "Sensed", colour: "main" }, { label: "Target", colour: "limit", look: "dashed" }], (at, run) => [at.service_time_s, run.service_time_s]],
  ["Clients", COUNT, [{ label: "Clients", colour: "main", look: "steps" }], (at) => [at.clients]],
  NODES,
  COST,
];

function summary(run: RunDetail): HTMLElement {
  const last = run.samples.at(-1);
  const live = run.state === "running";
  const finish = live ? last?.finish_s : undefined;
  const bound = last?.upper_s === undefined || last.is_guess ? " or later: with no history there is no bound" : `, at most ${duration(last.upper_s)}`;
  return facts([
    ["State", verdict(finish !== undefined && run.deadline_s !== 0 && finish > run.deadline_s ? "at risk" : run.verdict)],
    ["Time", duration(run.elapsed_s)],
    ["Deadline", run.deadline_s !== 0 && duration(run.deadline_s)],
    ["Service time", run.service_time_s !== null && duration(run.service_time_s)],
    ["Forecast", finish !== undefined && `${duration(finish)}${bound}`],
    ["Done", live && last?.progress !== undefined && percent(last.progress)],
    ["Nodes", live && last?.nodes !== undefined && String(last.nodes)],
    ["Cost", cost(run.cost, run.cost_unit)],
    ["Exit status", run.exit_status !== null && String(run.exit_status)],
  ]);
}

function stepTable(run: RunDetail): Child {
  const at = (time: number | null): string => (time === null ? "" : duration(time));
  return run.steps !== null && table("Its jobs", ["Job", "State", " Start", " End", " End by", " Cost"], run.steps.map((step) => [
    step.run_id === null ? step.job : link(step.job, "runs", step.run_id), verdict(step.state),
    at(step.start_s), at(step.end_s), at(step.deadline_s), cost(step.cost, run.cost_unit),
  ]));
}

function afterACrash(run: RunDetail): HTMLElement {
  if (run.steps !== null) {
    return run.target === "attached" ? element("p", { className: "note" }, "Its pacer has died. Jobs that had started go on.")
      : hint("Its pacer has died, and machines may still be running. Go on with it:", `pacer resume ${run.run_id}`);
  }
  if (run.attached) return element("p", { className: "note" }, "Its pacer has died. The job goes on at a safe size, and no machine is left behind.");
  return hint("Its pacer has died, and its machines may still be running. Take it over, or release them:", `pacer resume ${run.run_id}\npacer cleanup --on ${run.target}`);
}

/** The same view for a live run and for a report. Its charts and controls stay in place while it is updated. */
export class RunView {
  readonly parts: Child[];
  readonly controls = element("div", { className: "controls" });
  private readonly summary = element("div");
  private readonly events = element("div");
  private readonly charts: [Chart, Panel][];
  private eventCount = -1;

  constructor(run: RunDetail) {
    this.charts = (run.deadline_s !== 0 ? JOB_PANELS : HOLD_PANELS).map((panel) => [new Chart(panel[0], TIME, panel[1], panel[2], panel[4]), panel]);
    const about = [`Run ${run.run_id}`, `on ${run.target}`, run.instance_type !== run.target && run.instance_type, run.policy, moment(run.started_at)];
    this.parts = [
      element("h1", {}, run.job),
      element("p", { className: "note" }, about.filter(Boolean).join(" · ")),
      this.summary,
      this.controls,
      element("div", { className: "grid" }, ...this.charts.map(([chart]) => chart.figure)),
      this.events,
    ];
    this.show(run);
  }

  show(run: RunDetail): void {
    const notes = run.notes.map((note) => element("p", { className: "note" }, note.text));
    const why = run.why !== null && element("p", { className: "warning" }, run.why);
    const output = run.output !== null && hint("The end of its output:", run.output);
    fill(this.summary, summary(run), why, output, stepTable(run), ...notes, run.state === "crashed" && afterACrash(run));
    for (const [chart, panel] of this.charts) chart.show(run.samples.map((at): Row => [at.at_s, ...panel[3](at, run)]));
    const events = [...run.decisions, ...run.warnings].sort((a, b) => b.at_s - a.at_s);
    if (events.length === this.eventCount) return;
    this.eventCount = events.length;
    fill(this.events, table("Decisions and warnings, newest first", [" Time", " Nodes", "Reason"], events.slice(0, 500).map((event) =>
      "reason" in event ? [duration(event.at_s), String(event.nodes), event.reason] : [duration(event.at_s), "", element("span", { className: "warning" }, event.text)])));
  }
}

export async function runView(id: string): Promise<Child[]> {
  const path = `/runs/${encodeURIComponent(id)}`;
  const first = await get<RunDetail>(path);
  const view = new RunView(first);
  const status = element("div", { ariaLive: "polite" });
  const engine = element("a", { target: "_blank", rel: "noreferrer", hidden: true }, "Open the engine's own UI");
  const cancel = button("Cancel run", status, async () => {
    const question = first.attached
      ? "Stop this run? A command that pacer wraps is ended; a job that only reports to it goes on unsteered."
      : "Stop this run and release its machines?";
    if (!confirm(question)) return;
    await post(`${path}/cancel`);
    fill(status, "Stopping…");
  });
  const follow = (run: RunDetail): void => {
    view.show(run);
    engine.hidden = !run.ui?.startsWith("http");
    if (run.ui && !engine.hidden) engine.href = run.ui;
    if (run.state === "running") setTimeout(refresh, REFRESH_MS);
    else fill(view.controls);
  };
  const refresh = (): void => {
    if (!view.controls.isConnected) return;
    get<RunDetail>(path).then((run) => {
      status.querySelector(".problem")?.remove();
      follow(run);
    }, (error: unknown) => {
      fill(status, problem(error));
      setTimeout(refresh, REFRESH_MS);
    });
  };
  fill(view.controls, cancel, engine, status);
  follow(first);
  return view.parts;
}
