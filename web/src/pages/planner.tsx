import type { JSX } from "preact";
import type { Fields, Schemas } from "../api";
import { cost, duration, percent } from "../format";
import { Facts, Field, Hint, Loaded, NoJobs, Note, Problem } from "../parts/basics";
import { Chart, MONEY, TIME, type Point } from "../parts/chart";
import { Table, type Column } from "../parts/table";
import { LIST_MS, useQuery } from "../query";
import { address, moveTo, setFields, usePlace } from "../route";
import { Start } from "./start";

type Plan = Schemas["Plan"];

const TYPING_PAUSE_MS = 250;
const REPLAN_MS = 60_000;
/** The slider goes from ten seconds to two days, evenly in ratio. */
const SLIDER = { leastS: 10, ratio: 17280, steps: 100 };

function cluster(plan: Plan): string {
  return plan.clusters.map((part) => `${part.nodes} × ${part.instance_type || "node"}`).join(" + ");
}

const PLAN_COLUMNS: Column<Plan>[] = [
  { title: "Cluster", cell: cluster },
  { title: "Time", kind: "number", cell: (plan) => duration(plan.time_s) },
  { title: "At most", kind: "number", cell: (plan) => duration(plan.upper_s) },
  { title: "Cost", kind: "number", cell: (plan) => cost(plan.cost, plan.cost_unit) },
];

/** Else the server would read it in its own. */
function inOwnZone(deadline: string): string {
  return /\d:\d\d$/.test(deadline) && !/:\d\d\s*[+-]\d/.test(deadline) ? `${deadline} ${Intl.DateTimeFormat().resolvedOptions().timeZone}` : deadline;
}

function Choice({ advice }: { advice: Schemas["Advice"] }): JSX.Element {
  const { plan, schedule } = advice;
  return (
    <>
      {!advice.feasible && <Problem>No cluster meets this goal, because of {advice.obstacle}. The nearest:</Problem>}
      <Facts of={{
        "Cluster": cluster(plan),
        "Time": duration(plan.time_s),
        [`At most (${percent(advice.confidence)})`]: duration(plan.upper_s),
        "Cost": cost(plan.cost, plan.cost_unit),
        "If steered": schedule && cost(schedule.cost, schedule.cost_unit),
      }} />
      <Note>Times and costs include the master and a boot of {duration(advice.boot_s)}.</Note>
      {advice.notes.map((note) => <Note>{note}</Note>)}
    </>
  );
}

function Others({ advice: { plan, frontier, alternatives } }: { advice: Schemas["Advice"] }): JSX.Element {
  const point = (one: Plan): Point => [one.upper_s, one.cost, cluster(one)];
  return (
    <>
      <Chart title={`Cost, in ${plan.cost_unit}, against the time at the bound`} x={TIME} y={MONEY} series={[
        { label: "Clusters that no other beats in both", colour: "main", look: "dots", points: frontier.filter((one) => cluster(one) !== cluster(plan)).map(point) },
        { label: "Chosen", colour: "second", look: "mark", points: [point(plan)] },
      ]} />
      <div class="grid">
        {frontier.length > 0 && <Table caption="Those clusters" rows={frontier} columns={PLAN_COLUMNS} />}
        {alternatives.length > 0 && <Table caption="Alternatives" rows={alternatives} columns={PLAN_COLUMNS} />}
      </div>
    </>
  );
}

function Proposal({ job, given }: { job: Schemas["Job"]; given: Fields }): JSX.Element {
  const text = (key: string): string => given[key]?.trim() ?? "";
  const limits = { deadline: inOwnZone(text("deadline")), budget: text("budget"), input: text("input"), max_nodes: text("max_nodes") };
  const query = useQuery("/jobs/{name}/proposal", {
    name: job.name, fields: { ...limits, registered: text("registered") }, afterMs: TYPING_PAUSE_MS, everyMs: REPLAN_MS, version: `${job.runs} ${job.registered_on}`,
  });
  return (
    <Loaded query={query}>
      {({ advice, start, paste, deadline_in_words: words, budget }) => (
        <>
          <Note>
            For {job.name}, {start ? `as it would run on its registered target '${start.target}'` : "as 'pacer plan' gives it"}
            {words && `; ${words}`}{budget && `; the budget is ${budget}`}.
          </Note>
          {advice ? <Choice advice={advice} /> : <p>This job has no history, so there is no promise yet. pacer sizes its first run from the work that it shows.</p>}
          {start && <Start job={job.name} start={start} isFeasible={advice?.feasible ?? true} input={limits.input} />}
          {paste.length > 0 && <Hint command={paste.join("\n")}>Settings to paste:</Hint>}
          {advice && <Others advice={advice} />}
          {!job.registered_on && <Hint command="pacer jobs NAME --register -- spark-submit job.py">To start this job from here, register its command in a terminal:</Hint>}
        </>
      )}
    </Loaded>
  );
}

function Planner({ jobs, name }: { jobs: Schemas["Job"][]; name?: string }): JSX.Element {
  const { fields } = usePlace();
  const job = jobs.find((one) => one.name === name);
  const input = (label: string, key: string, placeholder: string): JSX.Element => (
    <Field label={label}>
      <input value={fields[key] ?? ""} placeholder={placeholder} onInput={(event) => setFields({ [key]: event.currentTarget.value })} />
    </Field>
  );
  const slide = (step: number): void => setFields({ deadline: duration(SLIDER.leastS * SLIDER.ratio ** (step / SLIDER.steps)) });
  return (
    <>
      <form class="card" onSubmit={(event) => event.preventDefault()}>
        <Field label="Job">
          <select value={job?.name ?? ""} onChange={(event) => moveTo(address("plan", event.currentTarget.value, { ...fields, registered: "" }))}>
            {!job && <option value="">Choose one</option>}
            {jobs.map((one) => <option value={one.name}>{one.name}</option>)}
          </select>
        </Field>
        {input("Deadline", "deadline", "45m or 06:00")}
        <Field label="Sooner or later"><input type="range" max={SLIDER.steps} onChange={(event) => slide(event.currentTarget.valueAsNumber)} /></Field>
        {input("Budget", "budget", "none")}
        {input("Input", "input", "as last time")}
        {input("Most nodes", "max_nodes", "default")}
        {job?.registered_on && (
          <Field label="Where">
            <select value={fields.registered ?? ""} onChange={(event) => setFields({ registered: event.currentTarget.value })}>
              <option value="">On {job.registered_on}</option>
              <option value="false">As 'pacer plan'</option>
            </select>
          </Field>
        )}
      </form>
      {job ? <Proposal job={job} given={fields} />
        : name === undefined ? <Note>Choose a job to plan.</Note> : <Problem>There is no job '{name}'. Choose another.</Problem>}
    </>
  );
}

export function PlannerPage({ name }: { name?: string }): JSX.Element {
  const query = useQuery("/jobs", { everyMs: LIST_MS });
  return (
    <>
      <h1>Planner</h1>
      <Loaded query={query}>{({ jobs }) => (jobs.length === 0 ? <NoJobs /> : <Planner jobs={jobs} name={name} />)}</Loaded>
    </>
  );
}
