import type { JSX } from "preact";
import { post, type Schemas } from "../api";
import { cost, counted, duration, moment, percent } from "../format";
import { Action } from "../parts/actions";
import { Field, Loaded, NoJobs, Note } from "../parts/basics";
import { Table } from "../parts/table";
import { LIST_MS, useQuery } from "../query";
import { address, moveTo } from "../route";

type Backtest = Schemas["KeptBacktest"];

function Bar({ share, text }: { share: number; text: string }): JSX.Element {
  return <span class="bar"><progress max={1} value={share || 0} aria-hidden="true" />{text}</span>;
}

function captionOf({ job, policies, seed, ran_at, what_if }: Backtest): string {
  const options = Object.entries(what_if ?? {}).map(([name, value]) => `--${name} ${value}`).join(" ");
  const trials = `${counted(policies[0]?.trials ?? 0, "trial")} in a simulated cloud`;
  if (ran_at === null) return `${job}: ${trials}; its seed, date and settings were not kept`;
  return `${job}: ${options ? `what if ${options}` : "standard settings"}; ${trials}, seed ${seed}, ${moment(ran_at)}`;
}

function Scores({ backtest }: { backtest: Backtest }): JSX.Element {
  const dearest = Math.max(...backtest.policies.map((score) => score.mean_cost));
  return (
    <Table caption={captionOf(backtest)} rows={backtest.policies} columns={[
      { title: "Policy", cell: (score) => score.policy },
      { title: "Deadlines met", cell: (score) => <Bar share={score.met_share} text={percent(score.met_share)} /> },
      { title: "Mean cost", cell: (score) => <Bar share={score.mean_cost / dearest} text={cost(score.mean_cost, backtest.cost_unit)} /> },
      { title: "Late by", kind: "number", cell: (score) => duration(score.mean_tardiness_s) },
      { title: "Resizes", kind: "number", cell: (score) => score.mean_resizes.toFixed(1) },
    ]} />
  );
}

export function BacktestsPage({ name }: { name?: string }): JSX.Element {
  const jobs = useQuery("/jobs", { everyMs: LIST_MS });
  const kept = useQuery("/backtests", { everyMs: LIST_MS });
  const form = (known: Schemas["Job"][]): JSX.Element => (
    <form class="card" onSubmit={(event) => event.preventDefault()}>
      <Field label="Job">
        <select value={name ?? ""} onChange={(event) => moveTo(address("backtests", event.currentTarget.value || undefined))}>
          <option value="">All</option>
          {known.filter((job) => job.learned_from > 0).map((job) => <option value={job.name}>{job.name}</option>)}
        </select>
      </Field>
      {name === undefined ? <Note>Choose a job to run one.</Note>
        : <Action key={name} label="Run a backtest" act={() => post("/jobs/{name}/backtest", { name }).then(kept.reload)} />}
    </form>
  );
  return (
    <>
      <h1>Backtests</h1>
      <Note>Each policy steers a job's own past runs through slowdowns, stragglers and lost nodes. 'backlog' is pacer's imitation of Spark's dynamic allocation.</Note>
      <Loaded query={jobs}>{(answer) => (answer.jobs.length === 0 ? <NoJobs /> : form(answer.jobs))}</Loaded>
      <Loaded query={kept}>
        {({ backtests }) => backtests.filter(({ job }) => name === undefined || job === name)
          .sort((a, b) => a.job.localeCompare(b.job))
          .map((backtest) => <Scores backtest={backtest} />)}
      </Loaded>
    </>
  );
}
