import { get, jobPath, post, type Advice, type Fields, type Job, type Plan } from "./api";
import { Chart, type Row } from "./chart";
import { button, element, facts, field, fill, hint, problem, table, type Child } from "./dom";
import { cost, duration, money } from "./format";
import { noJobs } from "./jobs";

const TYPING_PAUSE_MS = 200;

function cluster(plan: Plan): string {
  return plan.clusters.map((part) => `${part.nodes} × ${part.instance_type || "node"}`).join(" + ");
}

function summary(advice: Advice): Child[] {
  const { plan } = advice;
  if (!plan) return [element("p", {}, "This job has no history, so there is no promise yet. pacer sizes its first run from the work that it shows.")];
  return [
    !advice.feasible && problem(`No cluster meets this goal, because of ${advice.obstacle ?? "its limits"}. The nearest:`),
    facts([["Cluster", cluster(plan)], ["Time", duration(plan.time_s)], ["At most", duration(plan.upper_s)], ["Cost", cost(plan.cost, plan.cost_unit)]]),
    ...(advice.notes ?? []).map((note) => element("p", { className: "note" }, note)),
  ];
}

class Planner {
  readonly job: HTMLSelectElement;
  readonly inputs = {
    deadline: element("input", { value: "1h", placeholder: "45m or 06:00" }),
    input: element("input", { placeholder: "as last time" }),
    max_nodes: element("input", { type: "number", min: "1", placeholder: "default" }),
  };
  readonly slider = element("input", { type: "range", min: "0", max: "1000", step: "10" });
  readonly answer = element("div", { ariaLive: "polite" });
  readonly start = element("div");
  readonly others = element("div");
  readonly chart = new Chart("Cost against time", { label: "Time at the bound", format: duration }, { label: "Cost", format: money }, [
    { label: "Frontier", colour: "main" },
    { label: "Clusters", colour: "main", look: "dots" },
    { label: "Chosen", colour: "second", look: "mark" },
  ]);
  private asked = 0;
  private timer = 0;

  constructor(private readonly jobs: Job[], chosen: string | undefined) {
    this.job = element("select", {}, ...jobs.map(({ name }) => element("option", { value: name, selected: name === chosen }, name)));
    this.slider.value = "600";
    // From ten seconds to two days, evenly in ratio.
    this.slider.oninput = (): void => void (this.inputs.deadline.value = duration(10 * 17280 ** (this.slider.valueAsNumber / 1000)));
  }

  changed(): void {
    clearTimeout(this.timer);
    ++this.asked;
    fill(this.start);
    this.timer = setTimeout(() => void this.refresh(), TYPING_PAUSE_MS);
  }

  async refresh(): Promise<void> {
    const asked = ++this.asked;
    const name = this.job.value;
    const fields: Fields = Object.fromEntries(Object.entries(this.inputs).map(([key, input]) => [key, input.value.trim()]));
    try {
      const advice = await get<Advice>(`${jobPath(name)}/plan`, fields);
      if (asked === this.asked) this.show(name, fields, advice);
    } catch (error) {
      if (asked === this.asked) fill(this.answer, problem(error));
    }
  }

  private show(name: string, fields: Fields, advice: Advice): void {
    fill(this.answer, ...summary(advice));
    const rows = (advice.frontier ?? []).map((plan): Row => [plan.upper_s, plan.cost, plan.cost]);
    this.chart.show(advice.plan ? [...rows, [advice.plan.upper_s, null, null, advice.plan.cost]] : []);
    const others = advice.alternatives.map((plan) => [cluster(plan), duration(plan.time_s), duration(plan.upper_s), cost(plan.cost, plan.cost_unit)]);
    fill(this.others, others.length > 0 && table("Alternatives", ["Cluster", " Time", " At most", " Cost"], others));

    const target = this.jobs.find((job) => job.name === name)?.registered_on;
    if (!target) {
      fill(this.start, hint("To start this job from here, register its command in a terminal:", "pacer jobs NAME --register -- spark-submit job.py"));
      return;
    }
    const status = element("div");
    fill(this.start, button(`Start on ${target}${advice.feasible ? "" : " all the same"}`, status, async () => {
      const run = await post<{ run_id: string }>(`${jobPath(name)}/runs`, { ...fields, best_effort: String(!advice.feasible) });
      location.hash = `#/runs/${run.run_id}`;
    }), status);
  }
}

export async function plannerView(chosen?: string): Promise<Child[]> {
  const { jobs } = await get<{ jobs: Job[] }>("/jobs");
  if (jobs.length === 0) return [element("h1", {}, "Planner"), noJobs()];
  const planner = new Planner(jobs, chosen);
  const { deadline, input, max_nodes } = planner.inputs;
  const form = element("form", { className: "card", oninput: () => planner.changed(), onsubmit: () => false },
    field("Job", planner.job), field("Input", input), field("Most nodes", max_nodes), field("Deadline", deadline), field("Sooner or later", planner.slider));
  await planner.refresh();
  return [element("h1", {}, "Planner"), form, planner.answer, planner.start, planner.chart.figure, planner.others];
}
