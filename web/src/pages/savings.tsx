import type { JSX } from "preact";
import type { Schemas } from "../api";
import { cost, counted, duration, maybe, moment, money, percent } from "../format";
import { Facts, Hint, Loaded, Name, NoJobs, Note } from "../parts/basics";
import { List, Table } from "../parts/table";
import { SLOW_MS, useQuery } from "../query";
import { address } from "../route";

type Savings = Schemas["Savings"];
type JobSavings = Schemas["JobSavings"];

function change(before: string | number, after: string | number): string {
  return before === after ? String(before) : `${before} → ${after}`;
}

export function SavingsFacts({ savings }: { savings: Savings }): JSX.Element {
  const { unit, per_month: month } = savings;
  return (
    <Facts of={{
      "Could have been saved": `${cost(savings.saving, unit)} of ${money(savings.cost)}`,
      "Each month": month && `${cost(month.saving, unit)}, in ${counted(month.jobs, "job")} with regular runs`,
      "Saved to date": savings.saved_to_date > 0 && cost(savings.saved_to_date, unit),
      "Added by changes of settings": savings.saved_to_date < 0 && cost(-savings.saved_to_date, unit),
    }} />
  );
}

function Ranking({ savings }: { savings: Savings }): JSX.Element {
  const { unit, jobs, skipped } = savings;
  if (jobs.length + skipped.length === 0) return <NoJobs />;
  return (
    <>
      <SavingsFacts savings={savings} />
      <Note>A job may take {percent(savings.slower)} longer, or up to its deadline where one is known, at {percent(savings.confidence)} confidence.</Note>
      <List caption={`Over each job's stored runs, in ${unit}`} rows={jobs} textOf={(job) => job.job} columns={[
        { title: "Job", cell: (job) => <Name text={job.job} section="savings" />, sortBy: (job) => job.job },
        { title: "Saving", kind: "number", cell: (job) => money(job.saving), sortBy: (job) => job.saving },
        { title: "Cost", kind: "number", cell: (job) => money(job.cost), sortBy: (job) => job.cost },
        { title: "GiB-hours saved", kind: "number", cell: (job) => money(job.saving_gib_hours), sortBy: (job) => job.saving_gib_hours },
        { title: "A month", kind: "number", cell: (job) => maybe(job.per_month?.saving, money), sortBy: (job) => job.per_month?.saving ?? null },
        { title: "Executors", kind: "number", cell: (job) => change(job.executors_now, job.executors) },
        { title: "Time", kind: "number", cell: (job) => change(duration(job.time_now_s), duration(job.time_s)), sortBy: (job) => job.time_now_s },
        { title: "Trend", cell: (job) => job.drift && <span class="worse">late from {moment(job.drift.misses_at)}</span> },
        { title: "Advice", kind: "prose", cell: (job) => job.findings.filter((one) => one.advised).map((one) => one.kind.replaceAll("_", " ")).join(", ") || "none" },
      ]} />
      {skipped.length > 0 && (
        <Table caption="Jobs that cannot be judged" rows={skipped} columns={[
          { title: "Job", cell: (job) => <Name text={job.job} section="jobs" /> },
          { title: "Reason", kind: "prose", cell: (job) => job.reason },
        ]} />
      )}
    </>
  );
}

function Advice({ job, unit }: { job: JobSavings; unit: string }): JSX.Element {
  return (
    <>
      <Facts of={{
        "Could have been saved": `${cost(job.saving, unit)} of ${money(job.cost)}, in ${counted(job.runs, "run")}`,
        "Would cost more": job.extra_cost > 0 && cost(job.extra_cost, unit),
        "Executors": change(job.executors_now, job.executors),
        "Time": change(duration(job.time_now_s), duration(job.time_s)),
        "At most": duration(job.upper_s),
        "Deadline": maybe(job.deadline_s, duration),
      }} />
      {!job.in_time && <p class="warning">Even so, it is not safely on time.</p>}
      {job.drift && <p class="warning">It grows by {duration(job.drift.s_per_day)} a day, and will miss its deadline from {moment(job.drift.misses_at)}.</p>}
      {job.paste ? <Hint command={job.paste.text}>Settings to paste ({job.paste.format}):</Hint> : <Note>There is nothing to change.</Note>}
      {job.findings.length > 0 && (
        <Table caption="Findings" rows={job.findings} columns={[
          { title: "Saving", kind: "number", cell: (one) => (one.advised ? cost(one.saving, unit) : "not counted") },
          { title: "Finding", kind: "prose", cell: (one) => one.text },
        ]} />
      )}
      {job.changes.length > 0 && (
        <Table caption="Earlier changes, allowing for input" rows={job.changes} columns={[
          { title: "When", cell: (one) => maybe(one.at, moment) },
          { title: "Time", kind: "number", cell: ({ before, after }) => change(duration(before.time_s), duration(after.time_s)) },
          { title: "Cost of a run", kind: "number", cell: ({ before, after }) => change(money(before.cost), money(after.cost)) },
          { title: "Saved since", kind: "number", cell: (one) => cost(one.saved, unit) },
          { title: "What", kind: "prose", cell: (one) => one.what },
        ]} />
      )}
    </>
  );
}

export function SavingsPage({ name }: { name?: string }): JSX.Element {
  const query = useQuery("/savings", { everyMs: SLOW_MS / 4 });
  const adviceIn = (savings: Savings): JSX.Element => {
    const job = savings.jobs.find((one) => one.job === name);
    const reason = savings.skipped.find((one) => one.job === name)?.reason ?? "there is no such job";
    return job ? <Advice job={job} unit={savings.unit} /> : <Note>It cannot be judged: {reason}.</Note>;
  };
  return (
    <>
      <h1>{name === undefined ? "Savings" : `Savings of ${name}`}</h1>
      {name !== undefined && <Note><a href={address("jobs", name)}>Its runs</a></Note>}
      <Loaded query={query}>{(savings) => (name === undefined ? <Ranking savings={savings} /> : adviceIn(savings))}</Loaded>
    </>
  );
}
