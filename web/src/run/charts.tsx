import type { JSX } from "preact";
import type { RunDetail } from "../api";
import { duration } from "../format";
import { Name } from "../parts/basics";
import { Chart, COUNT, MONEY, SHARE, TIME, type Point, type Series } from "../parts/chart";
import { Lanes } from "../parts/lanes";
import { hasDeadline, isHold } from "./columns";

type Sample = Partial<Record<string, number>> & { at_s: number };

/** A pause between samples of so many times the one before, and of at least so long, is a time with no pacer. */
const GAP_RATIO = 5;
const LEAST_GAP_S = 8;

const STEP_COLOURS: Partial<Record<string, string>> = { succeeded: "good", failed: "limit" };

function samplesOf(run: RunDetail): Sample[] {
  const samples: Sample[] = [];
  let pause = 0;
  for (const sample of run.samples as Sample[]) {
    const before = samples.at(-1)?.at_s ?? sample.at_s;
    const isGap = run.steps === null && pause > 0 && sample.at_s - before > Math.max(LEAST_GAP_S, GAP_RATIO * pause);
    if (isGap) samples.push({ at_s: (before + sample.at_s) / 2 });
    else pause = sample.at_s - before;
    samples.push(sample);
  }
  if (run.state !== "succeeded" || !hasDeadline(run)) return samples;
  // The last sample is from some time before the end.
  const last = samples.findLastIndex((sample) => sample.at_s < run.elapsed_s && sample.progress !== undefined);
  return [...samples.slice(0, Math.max(last, 0) + 1), { at_s: run.elapsed_s, progress: 1, cost: run.cost }];
}

export function RunCharts({ run }: { run: RunDetail }): JSX.Element | null {
  const samples = samplesOf(run);
  if (samples.length < 2) return null;
  const of = (value: (sample: Sample) => number | undefined): Point[] => samples.map((sample) => [sample.at_s, value(sample)]);
  const sampled = (name: string): Point[] => of((sample) => sample[name]);
  const limit = (label: string, points: Point[]): Series => ({ label, colour: "limit", look: "dotted", points });
  const some = (...all: Series[]): Series[] => all.filter(({ points }) => points.some(([, value]) => value !== undefined));
  const utilisation = some({ label: "Slots busy", colour: "main", points: sampled("busy") }, { label: "Workers' CPU", colour: "second", points: sampled("worker_cpu") });
  return (
    <div class="grid">
      {isHold(run) ? (
        <>
          <Chart title="Service time" x={TIME} y={TIME} series={[
            { label: "Sensed", colour: "main", points: sampled("service_time_s") },
            limit("Target", of(() => run.service_time_s ?? undefined)),
          ]} />
          <Chart title="Clients" x={TIME} y={COUNT} series={[{ label: "Clients", colour: "main", look: "steps", points: sampled("clients") }]} />
        </>
      ) : hasDeadline(run) && (
        <>
          <Chart title="Progress against the deadline" x={TIME} y={SHARE} series={[
            { label: run.steps ? "Jobs done" : "Work done", colour: "main", points: sampled("progress") },
            limit("Deadline used", of((sample) => (run.deadline_s > 0 ? sample.at_s / run.deadline_s : 1))),
          ]} />
          <Chart title="Forecast finish" x={TIME} y={TIME} band series={[
            { label: "Forecast", colour: "main", points: sampled("finish_s") },
            { label: "Bound", colour: "main", look: "dashed", points: of((sample) => (sample.is_guess ? undefined : sample.upper_s)) },
            limit("Deadline", of(() => run.deadline_s)),
          ]} />
        </>
      )}
      <Chart title={run.target === "attached" ? "Executors" : "Nodes"} x={TIME} y={COUNT} series={some(
        { label: "Wanted", colour: "second", look: "steps", points: sampled("wanted") },
        { label: "Working", colour: "main", look: "steps", points: sampled("nodes") },
      )} />
      {utilisation.length > 0 && <Chart title="Utilisation" x={TIME} y={SHARE} series={utilisation} />}
      <Chart title={`Cost, ${run.cost_unit ?? "unit unknown"}`} x={TIME} y={MONEY} series={[{ label: "Spent", colour: "main", points: sampled("cost") }]} />
    </div>
  );
}

export function Gantt({ run }: { run: RunDetail }): JSX.Element | null {
  if (run.steps === null) return null;
  const lanes = run.steps.map(({ job, state, start_s, end_s, deadline_s }) => ({
    label: <Name text={job} />,
    due: deadline_s,
    bars: start_s === null || state === "waiting" ? [] : [{ start: start_s, end: end_s ?? run.elapsed_s, title: `${job}, ${state}`, colour: STEP_COLOURS[state] ?? "main" }],
  }));
  const end = Math.max(run.deadline_s, run.elapsed_s, ...run.steps.map((step) => step.deadline_s ?? 0));
  return (
    <Lanes title="Its jobs over time" lanes={lanes} end={end} deadline={run.deadline_s}>
      A tick is the end of a job's share of the time. The dotted line is the deadline, at {duration(run.deadline_s)}.
    </Lanes>
  );
}
