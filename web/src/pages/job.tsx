import type { JSX } from "preact";
import type { Schemas } from "../api";
import { counted, duration, maybe, moment, parameters, percent, size } from "../format";
import { Field, Loaded, Name, Note } from "../parts/basics";
import { Chart, COUNT, TIME } from "../parts/chart";
import { List, Table, type Column } from "../parts/table";
import { LIST_MS, useQuery } from "../query";
import { address, setFields, usePlace } from "../route";

type PastRun = Schemas["PastRun"];

const MOST_RUNS = 5000;
const SIZES_DRAWN = 40;
/** Inputs within this share of each other count as the same. */
const SAME_INPUT = 0.05;

/** Runs that differ only in their number of nodes. */
interface Setup {
  label: string;
  first: PastRun;
  runs: PastRun[];
}

/** The latest run's comes first. */
function setupsOf(runs: PastRun[]): Setup[] {
  const setups: Setup[] = [];
  for (const run of runs.filter((one) => one.learned_from).reverse()) {
    const isAlike = ({ first }: Setup): boolean => first.instance_type === run.instance_type
      && Math.abs((run.input_mb ?? 1) - (first.input_mb ?? 1)) <= SAME_INPUT * (first.input_mb ?? 1)
      && parameters(first.parameters) === parameters(run.parameters);
    const label = [run.instance_type, maybe(run.input_mb, size), parameters(run.parameters)].filter(Boolean).join(", ");
    const known = setups.find(isAlike);
    if (known) known.runs.push(run);
    else setups.push({ label: label || "as recorded", first: run, runs: [run] });
  }
  return setups;
}

function Curve({ name, setup: { label, first, runs } }: { name: string; setup: Setup }): JSX.Element {
  const sizes = runs.map((run) => run.nodes);
  const hasOneSize = new Set(sizes).size === 1;
  const least = Math.max(1, Math.floor(Math.min(...sizes) * (hasOneSize ? 0.5 : 1)));
  const most = Math.max(least + 3, Math.ceil(Math.max(...sizes) * (hasOneSize ? 2 : 1.25)));
  const nodes = new Set(Array.from({ length: SIZES_DRAWN }, (_, i) => Math.round(least + ((most - least) * i) / (SIZES_DRAWN - 1))));
  const input = first.input_mb ? `${first.input_mb}MB` : "";
  const fields = { nodes: [...nodes].join(","), type: first.instance_type, input, param: parameters(first.parameters, ",") };
  const query = useQuery("/jobs/{name}/prediction", { name, fields, version: String(runs.length) });
  const fixed = runs.filter((run) => !run.resized);
  return (
    <Loaded query={query}>
      {({ predictions, confidence, notes }) => (
        <>
          <Chart title={`Time against nodes: ${label}`} x={{ ...COUNT, margin: 0.2 }} y={{ ...TIME, most: 3 * Math.max(...runs.map((run) => run.runtime_s)) }} band series={[
            { label: "Median", colour: "main", points: predictions.map((at) => [at.nodes, at.time_s]) },
            { label: `${percent(confidence)} bound`, colour: "main", look: "dashed", points: predictions.map((at) => [at.nodes, at.upper_s]) },
            { label: "Runs of this setup at a fixed size", colour: "second", look: "dots", points: fixed.map((run) => [run.nodes, run.runtime_s]) },
          ]} />
          {notes.map((note) => <Note>{note}</Note>)}
        </>
      )}
    </Loaded>
  );
}

function historyColumns(runs: PastRun[]): Column<PastRun>[] {
  const names = [...new Set(runs.flatMap((run) => Object.keys(run.parameters)))];
  return [
    { title: "Run", cell: (run) => run.run_id && <Name text={run.run_id} section={run.source.startsWith("run ") ? "runs" : "logs"} /> },
    { title: "Started", cell: (run) => maybe(run.started_at, moment), sortBy: (run) => run.started_at },
    { title: "Type", cell: (run) => run.instance_type, sortBy: (run) => run.instance_type },
    { title: "Nodes", kind: "number", cell: (run) => run.nodes, sortBy: (run) => run.nodes },
    { title: "Input", kind: "number", cell: (run) => maybe(run.input_mb, size), sortBy: (run) => run.input_mb },
    ...names.map((title): Column<PastRun> => ({ title, kind: "number", cell: (run) => run.parameters[title], sortBy: (run) => run.parameters[title] ?? null })),
    { title: "Time", kind: "number", cell: (run) => duration(run.runtime_s), sortBy: (run) => run.runtime_s },
    { title: "Note", kind: "prose", cell: (run) => (run.flaw ? `Not learned from: ${run.flaw}` : run.resized && "Resized") },
  ];
}

function Job({ name, runs, models, runs_left_out: leftOut }: Schemas["JobDetail"]): JSX.Element {
  const { fields } = usePlace();
  const setups = setupsOf(runs);
  const setup = setups.find(({ label }) => label === fields.setup) ?? setups[0];
  return (
    <>
      <p class="controls"><a href={address("plan", name)}>Plan its next run</a><a href={address("savings", name)}>What it could save</a></p>
      {setups.length > 1 && (
        <Field label="Setup">
          <select value={setup?.label} onChange={(event) => setFields({ setup: event.currentTarget.value })}>
            {setups.map(({ label, runs: own }) => <option value={label}>{label} ({counted(own.length, "run")})</option>)}
          </select>
        </Field>
      )}
      {setup && <Curve name={name} setup={setup} />}
      {models.length > 0 && (
        <Table caption="Models, on setups that they were not fitted on" rows={models} columns={[
          { title: "Model", cell: (model) => model.model },
          { title: "Runs", kind: "number", cell: (model) => model.runs },
          { title: "Error", kind: "number", cell: (model) => `${(100 * model.error).toFixed(1)}%` },
          { title: "Bound held", kind: "number", cell: (model) => percent(model.bound_held) },
          { title: "Bound's width", kind: "number", cell: (model) => `+${percent(model.width)}` },
        ]} />
      )}
      <List caption="History" rows={[...runs].reverse()} columns={historyColumns(runs)}
        textOf={(run) => [run.run_id, run.started_at, run.instance_type, parameters(run.parameters), run.flaw].join(" ")} />
      {leftOut > 0 && <Note>{counted(leftOut, "older run")} not shown; 'pacer jobs NAME' lists all.</Note>}
    </>
  );
}

export function JobPage({ name }: { name: string }): JSX.Element {
  // Judging the models takes long, so it is done again only when the cheap list shows another run.
  const listed = useQuery("/jobs", { everyMs: LIST_MS });
  return (
    <>
      <h1>{name}</h1>
      <Loaded query={listed}>{({ jobs }) => <JobAsOf name={name} runs={jobs.find((job) => job.name === name)?.runs ?? 0} />}</Loaded>
    </>
  );
}

function JobAsOf({ name, runs }: { name: string; runs: number }): JSX.Element {
  const query = useQuery("/jobs/{name}", { name, fields: { limit: String(MOST_RUNS) }, version: String(runs) });
  return <Loaded query={query}>{(job) => <Job {...job} />}</Loaded>;
}
