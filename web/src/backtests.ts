import { get, jobPath, post, type Backtest, type Job } from "./api";
import { button, element, field, fill, table, type Child } from "./dom";
import { cost, duration, percent } from "./format";
import { noJobs } from "./jobs";

function scores({ job, cost_unit, policies }: Backtest): HTMLElement {
  const dearest = Math.max(...policies.map((score) => score.mean_cost));
  const bar = (share: number, text: string): HTMLElement =>
    element("span", { className: "bar" }, element("progress", { max: 1, value: share || 0, ariaHidden: "true" }), element("span", {}, text));
  const rows = policies.map((score) => [
    score.policy, bar(score.met_share, percent(score.met_share)), bar(score.mean_cost / dearest, cost(score.mean_cost, cost_unit)),
    duration(score.mean_tardiness_s), score.mean_resizes.toFixed(1),
  ]);
  return table(`${job}: ${policies[0]?.trials ?? 0} trials in a simulated cloud`, ["Policy", "Deadlines met", "Mean cost", " Late by", " Resizes"], rows);
}

export async function backtestsView(): Promise<Child[]> {
  const { jobs } = await get<{ jobs: Job[] }>("/jobs");
  const known = jobs.filter((job) => job.learned_from > 0);
  if (known.length === 0) return [element("h1", {}, "Backtests"), noJobs()];
  const results = element("div");
  const load = async (): Promise<void> => void fill(results, ...(await get<{ backtests: Backtest[] }>("/backtests")).backtests.map(scores));
  const status = element("p", { ariaLive: "polite" });
  const job = element("select", {}, ...known.map(({ name }) => element("option", { value: name }, name)));
  const start = button("Run a backtest", status, async () => {
    fill(status, "Running…");
    await post(`${jobPath(job.value)}/backtest`);
    await load();
    fill(status);
  });
  await load();
  return [
    element("h1", {}, "Backtests"),
    element("p", { className: "note" }, "Each policy steers the job's own past runs through slowdowns, stragglers and lost nodes."),
    element("form", { className: "card", onsubmit: () => false }, field("Job", job), start),
    status,
    results,
  ];
}
