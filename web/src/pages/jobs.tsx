import type { JSX } from "preact";
import type { Schemas } from "../api";
import { duration, maybe, moment, money } from "../format";
import { growthOf, Loaded, Name, NoJobs, Trend } from "../parts/basics";
import { List, type Column } from "../parts/table";
import { LIST_MS, useQuery } from "../query";
import { address } from "../route";

type Job = Schemas["Job"];

const growth = (job: Job): number | null => growthOf(job.last_time_s, job.usual_time_s);

const COLUMNS: Column<Job>[] = [
  { title: "Job", cell: (job) => <Name text={job.name} section={job.runs > 0 ? "jobs" : undefined} />, sortBy: (job) => job.name },
  { title: "Runs", kind: "number", cell: (job) => job.runs, sortBy: (job) => job.runs },
  { title: "Nodes", kind: "number", cell: (job) => job.runs > 0 && [...new Set([job.min_nodes, job.max_nodes])].join("–"), sortBy: (job) => job.max_nodes },
  { title: "Last run", cell: (job) => maybe(job.last_run, moment), sortBy: (job) => job.last_run },
  { title: "Time", kind: "number", cell: (job) => maybe(job.last_time_s, duration), sortBy: (job) => job.last_time_s },
  { title: "Core-hours", kind: "number", cell: (job) => maybe(job.last_core_hours, money), sortBy: (job) => job.last_core_hours },
  { title: "Trend", kind: "number", cell: (job) => <Trend growth={growth(job)} />, sortBy: growth },
  { title: "Next run", cell: (job) => <a href={address("plan", job.name)}>Plan</a> },
];

export function JobsPage(): JSX.Element {
  const query = useQuery("/jobs", { everyMs: LIST_MS });
  return (
    <>
      <h1>Jobs</h1>
      <Loaded query={query}>
        {({ jobs }) => (jobs.length === 0 ? <NoJobs />
          : <List caption="With the time and the cost of each one's last good run" columns={COLUMNS} rows={jobs} textOf={(job) => job.name} />)}
      </Loaded>
    </>
  );
}
