import type { JSX } from "preact";
import { post,  type Schemas } from "../api";
import { cost, counted, moment } from "../format";
import { ConfirmedAction } from "../parts/actions";
import { Loaded } from "../parts/basics";
import { LIVE_MS, useQuery } from "../query";
import { address } from "../route";

interface StartProps {
  job: string;
  start: Schemas["Start"];
  isFeasible: boolean;
  input: string;
}

function Copies({ job }: { job: string }): JSX.Element {
  const query = useQuery("/overview", { everyMs: LIVE_MS });
  return (
    <Loaded query={query}>
      {({ live }) => {
        const copies = live.filter((run) => run.job === job);
        return copies.length === 0 ? <p>No copy of it is running.</p> : copies.map((run) => (
          <p class="warning">
            A copy is already running: <a href={address("runs", run.run_id)}>{run.run_id}</a>, {run.standing}, since {moment(run.started_at)}.
          </p>
        ));
      }}
    </Loaded>
  );
}

export function Start({ job, start, isFeasible, input }: StartProps): JSX.Element {
  const { target, deadline, max_nodes: nodes, cost_at_the_limit: most, budget, cost_unit: unit } = start;
  const act = async (): Promise<void> => {
    const confirmed = { deadline, input, max_nodes: String(nodes), budget: String(budget ?? ""), best_effort: String(!isFeasible) };
    const run = await post("/jobs/{name}/runs", { name: job, fields: confirmed });
    location.hash = address("runs", run.run_id);
  };
  return (
    <div class="controls">
      <ConfirmedAction label={`Start on ${target}${isFeasible ? "" : " all the same"}`} question={`Start ${job} on ${target}?`} yes="Start it" act={act}>
        <p>
          It may grow to {counted(nodes, "node")}.
          {most !== null && <> Held until {isFeasible ? "the deadline" : "its likely latest end"}, those cost <b>{cost(most, unit)}</b>.</>}
          {budget !== null && ` It stops growing at ${cost(budget, unit)}.`} A late job is not stopped, and then costs more.
        </p>
        {!isFeasible && <p class="warning">No cluster meets the goal, so it may well be late.</p>}
        <Copies job={job} />
      </ConfirmedAction>
    </div>
  );
}
