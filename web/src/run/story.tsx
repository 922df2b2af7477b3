import type { JSX } from "preact";
import type { RunDetail } from "../api";
import { cost, counted, duration, maybe, moment, percent } from "../format";
import { Badge, Facts, Hint, Name, Note, type Content } from "../parts/basics";
import { Table } from "../parts/table";
import { Gantt, RunCharts } from "./charts";
import { hasDeadline, isHold } from "./columns";

const MOST_EVENTS = 500;

interface RunEvent {
  at_s: number;
  text: string;
  isWarning?: boolean;
}

function eventsOf(run: RunDetail): RunEvent[] {
  const unit = run.target === "attached" ? "executor" : "node";
  const since = (time: string): number => Math.max(0, (Date.parse(time) - Date.parse(run.started_at)) / 1000);
  const deeds = run.actions.map(({ at, who, what }) => ({ at_s: what === "started" ? 0 : since(at), text: `${what} by ${who}` }));
  return [
    ...deeds,
    ...run.decisions.map(({ at_s, nodes, reason }) => ({ at_s, text: `${counted(nodes, unit)}: ${reason}` })),
    // Some begin with their own time, for the terminal.
    ...run.notes.map(({ at_s, text }) => ({ at_s, text: text.replace(/^[\d.]+[hms]\w*: /, "") })),
    ...run.warnings.map((warning) => ({ ...warning, isWarning: true })),
    ...(run.state === "crashed" ? [{ at_s: run.elapsed_s, text: "its pacer was last heard of, and has died", isWarning: true }] : []),
  ].sort((a, b) => a.at_s - b.at_s).reverse();
}

function serviceTimeOf(run: RunDetail): string {
  const reading = run.samples.findLast((sample) => "service_time_s" in sample);
  if (!reading) return "no reading";
  const figure = maybe(reading.service_time_s, duration);
  if (run.state !== "running") return `${figure} at the last reading`;
  return reading === run.samples.at(-1) ? figure : `no reading since ${duration(reading.at_s)}`;
}

function Figures({ run }: { run: RunDetail }): JSX.Element {
  const bound = run.bound_s === null ? " or later: with no history there is no bound" : `, at most ${duration(run.bound_s)}`;
  const isLate = run.standing === "late" || run.standing === "overdue";
  return (
    <Facts of={{
      "State": <Badge state={run.standing} />,
      "Time": duration(run.elapsed_s),
      "Deadline": hasDeadline(run) && duration(run.deadline_s),
      "Late by": isLate && duration(run.elapsed_s - run.deadline_s),
      "Service time": isHold(run) && serviceTimeOf(run),
      "Target": maybe(run.service_time_s, duration),
      "Forecast": maybe(run.forecast_s, (finish) => duration(finish) + bound),
      "Done": maybe(run.progress, percent),
      [run.target === "attached" ? "Executors" : "Nodes"]: maybe(run.nodes, String),
      "Cost": cost(run.cost, run.cost_unit),
      "Exit status": maybe(run.exit_status, String),
      "Cancelled by": run.cancelled_by,
    }} />
  );
}

interface StoryProps {
  run: RunDetail;
  /** A report is a file, whose links would lead nowhere. */
  isReport?: boolean;
  controls?: Content;
  analysis: Content;
}

/** The same for a live run, a past one and a report. */
export function RunStory({ run, isReport, controls, analysis }: StoryProps): JSX.Element {
  const about = [`Run ${run.run_id}`, `on ${run.target}`, run.instance_type !== run.target && run.instance_type, run.policy, moment(run.started_at)];
  const events = eventsOf(run);
  return (
    <>
      <h1>{run.job}</h1>
      <Note>{about.filter(Boolean).join(" · ")}</Note>
      <Figures run={run} />
      {controls}
      {run.state === "crashed" && <p class="warning">Its pacer has died.</p>}
      {run.ways_out.map(({ text, command }) => <Hint command={command}>{text}{command ? ":" : "."}</Hint>)}
      {run.state === "failed" && run.error && <Hint command={run.error}>Its error:</Hint>}
      {run.output && <Hint command={run.output}>The end of its output:</Hint>}
      <Gantt run={run} />
      {run.steps && (
        <Table caption="Its jobs" rows={run.steps} columns={[
          { title: "Job", cell: (step) => <Name text={step.job} section={step.run_id && !isReport ? "runs" : undefined} id={step.run_id ?? ""} /> },
          { title: "State", cell: (step) => <Badge state={step.state === "waiting" && run.state !== "running" ? "not started" : step.state} /> },
          { title: "Start", kind: "number", cell: (step) => maybe(step.start_s, duration) },
          { title: "End", kind: "number", cell: (step) => maybe(step.end_s, duration) },
          { title: "To end by", kind: "number", cell: (step) => maybe(step.deadline_s, duration) },
          { title: "Cost", kind: "number", cell: (step) => cost(step.cost, run.cost_unit) },
        ]} />
      )}
      {hasAnalysis(run) && analysis}
      <RunCharts run={run} />
      <Table caption="Events, newest first" rows={events.slice(0, MOST_EVENTS)} columns={[
        { title: "Time", kind: "number", cell: (event) => duration(event.at_s) },
        { title: "Event", kind: "prose", cell: (event) => <span class={event.isWarning ? "warning" : ""}>{event.text}</span> },
      ]} />
      {events.length > MOST_EVENTS && <Note>{counted(events.length - MOST_EVENTS, "earlier event")} not shown.</Note>}
    </>
  );
}

function hasAnalysis(run: RunDetail): boolean {
  if (!hasDeadline(run) || (run.steps !== null && run.why === null)) return false;
  return ["succeeded", "failed", "refused"].includes(run.state);
}
