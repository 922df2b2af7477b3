import type { JSX } from "preact";
import type { Schemas } from "../api";
import { cost, counted, percent } from "../format";
import { Facts, Loaded, NoJobs, Note } from "../parts/basics";
import { Chart, MONEY, type Axis } from "../parts/chart";
import { Table } from "../parts/table";
import { LIST_MS, LIVE_MS, SLOW_MS, useQuery } from "../query";
import { address } from "../route";
import { RUN_COLUMNS } from "../run/columns";
import { SavingsFacts } from "./savings";

const DAY_MS = 86_400_000;
const MOST_LIVE_RUNS = 50;

const DAYS: Axis = {
  format: (day) => {
    const isLongAgo = Date.now() / DAY_MS - day > 300;
    return new Date(day * DAY_MS).toLocaleDateString(undefined, { month: "short", ...(isLongAgo ? { year: "numeric" } : { day: "numeric" }), timeZone: "UTC" });
  },
  steps: [1, 2, 7, 14, 30, 91, 365, 1826],
  margin: 0.6,
};

function dayNumber(date: string): number {
  return Date.parse(date) / DAY_MS;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function Tonight({ live, troubled, has_more_troubled }: Schemas["Overview"]): JSX.Element {
  const { job, state, started, time, deadline, forecast, progress, cost: spent, why } = RUN_COLUMNS;
  const worrying = live.filter((run) => run.standing !== "running").length;
  const now = worrying > 0 ? `${worrying} of ${counted(live.length, "live run")} ${worrying === 1 ? "needs" : "need"} a look.`
    : live.length > 0 ? `${counted(live.length, "run")} going on, none at risk.` : "Nothing is running.";
  const lately = troubled.length === 0 ? "No run was late or failed in the last 24 hours."
    : `${has_more_troubled ? "Over " : ""}${counted(troubled.length, "run")} went wrong in the last 24 hours.`;
  return (
    <>
      <p class="headline"><span class={worrying > 0 ? "worse" : ""}>{now}</span> <span class={troubled.length > 0 ? "worse" : ""}>{lately}</span></p>
      {live.length > 0 && <Table caption="Live, the gravest first" rows={live.slice(0, MOST_LIVE_RUNS)} columns={[job, state, time, progress, forecast, deadline, spent]} />}
      {live.length > MOST_LIVE_RUNS && <Note><a href={address("runs", undefined, { search: "running" })}>{live.length - MOST_LIVE_RUNS} more are live.</a></Note>}
      {troubled.length > 0 && <Table caption="Late, failed, refused or interrupted" rows={troubled} columns={[job, state, started, time, deadline, why]} />}
    </>
  );
}

function Month({ days }: { days: Schemas["Day"][] }): JSX.Element {
  const [judged, onTime] = [sum(days.map((day) => day.judged)), sum(days.map((day) => day.on_time))];
  const coreHours = sum(days.map((day) => day.core_hours));
  const units = [...new Set(days.flatMap((day) => Object.keys(day.costs)))];
  const bars = (title: string, label: string, value: (day: Schemas["Day"]) => number): JSX.Element => (
    <Chart key={title} title={title} x={DAYS} y={MONEY} series={[{ label, colour: "main", look: "bars", points: days.map((day) => [dayNumber(day.day), value(day)]) }]} />
  );
  if (judged + coreHours + units.length === 0) return <Note>No stored run started in these days.</Note>;
  return (
    <>
      <Facts of={{
        "Deadlines met": judged > 0 && `${onTime} of ${judged} (${percent(onTime / judged)})`,
        "Spent by pacer's runs": units.map((unit) => cost(sum(days.map((day) => day.costs[unit] ?? 0)), unit)).join(" and "),
        "Held by finished runs, imported ones too": coreHours > 0 && cost(coreHours, "core-hours"),
      }} />
      <div class="grid">
        {units.map((unit) => bars(`Spent by pacer's runs, ${unit}`, "By day of the start, in UTC", (day) => day.costs[unit] ?? 0))}
        {coreHours > 0 && bars("Held by finished runs, core-hours", "By day of the start, in UTC", (day) => day.core_hours)}
      </div>
    </>
  );
}

function Saving({ savings }: { savings: Schemas["Savings"] }): JSX.Element {
  if (savings.jobs.length + savings.skipped.length === 0) return <NoJobs />;
  return (
    <>
      <SavingsFacts savings={savings} />
      <p><a href={address("savings")}>See which jobs, and what to change</a></p>
      {savings.saved_over_time.length > 1 && (
        <Chart title={`Saved to date, ${savings.unit}`} x={DAYS} y={MONEY} series={[{
          label: "By changes of settings, against the runs before each", colour: "main", look: "steps",
          points: savings.saved_over_time.map(({ day, saved_to_date }) => [dayNumber(day), saved_to_date]),
        }]} />
      )}
    </>
  );
}

export function OverviewPage(): JSX.Element {
  const overview = useQuery("/overview", { everyMs: LIVE_MS });
  const spending = useQuery("/spending", { everyMs: 3 * LIST_MS });
  const jobs = useQuery("/jobs", { everyMs: LIST_MS });
  const savings = useQuery("/savings", { everyMs: SLOW_MS, version: String(jobs.data?.jobs.length === 0) });
  return (
    <>
      <h1>Tonight</h1>
      <Loaded query={overview}>{(answer) => <Tonight {...answer} />}</Loaded>
      <h2>The last 30 days</h2>
      <Loaded query={spending}>{(answer) => <Month {...answer} />}</Loaded>
      <h2>Savings</h2>
      <Loaded query={savings}>{(answer) => <Saving savings={answer} />}</Loaded>
    </>
  );
}
