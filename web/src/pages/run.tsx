import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { post, type RunDetail, type Schemas } from "../api";
import { momentWithZone } from "../format";
import { ConfirmedAction } from "../parts/actions";
import { Loaded, Note } from "../parts/basics";
import { LIVE_MS, useQuery } from "../query";
import { address } from "../route";
import { Timeline, Why } from "../run/analysis";
import { isHold } from "../run/columns";
import { RunStory } from "../run/story";

function whatCancellingDoes(run: RunDetail): string {
  if (run.steps) return "No more of its jobs are started by pacer, and those that pacer started are stopped.";
  if (isHold(run)) return "pacer stops resizing the cluster, and releases the machines that it added.";
  return run.attached
    ? "A command that pacer wraps is ended. A job that only reports to pacer goes on unsteered."
    : "The job is stopped, and its machines are released.";
}

function Controls({ run }: { run: RunDetail }): JSX.Element {
  const [isAsked, setAsked] = useState(false);
  const cancel = async (): Promise<void> => {
    await post("/runs/{name}/cancel", { name: run.run_id });
    setAsked(true);
  };
  return (
    <div class="controls">
      <ConfirmedAction label="Cancel run" question={`Cancel this run of ${run.job}?`} yes="Cancel it" act={cancel}>
        <p>{whatCancellingDoes(run)}</p>
      </ConfirmedAction>
      {isAsked && <span class="busy" role="status">Stopping…</span>}
      {run.ui?.startsWith("http") && <a href={run.ui} target="_blank" rel="noreferrer">Open the engine's own UI</a>}
    </div>
  );
}

/** A run's explanation is stored a moment after its end, and `version` changes with it. */
function Analysis({ id, version }: { id: string; version: string }): JSX.Element {
  const why = useQuery("/runs/{name}/why", { name: id, version });
  const timeline = useQuery("/runs/{name}/timeline", { name: id, version });
  return (
    <>
      <Loaded query={why}>{(answer) => <Why why={answer} />}</Loaded>
      <Loaded query={timeline}>{(answer) => <Timeline {...answer} />}</Loaded>
    </>
  );
}

export function RunPage({ id }: { id: string }): JSX.Element {
  const query = useQuery("/runs/{name}", { name: id, everyMs: LIVE_MS });
  return (
    <Loaded query={query}>
      {(run) => <RunStory run={run} controls={run.state === "running" && <Controls run={run} />} analysis={<Analysis id={id} version={`${run.state} ${run.why}`} />} />}
    </Loaded>
  );
}

/** A run that pacer knows only from its log. */
export function LogPage({ id }: { id: string }): JSX.Element {
  const why = useQuery("/runs/{name}/why", { name: id });
  const timeline = useQuery("/runs/{name}/timeline", { name: id });
  return (
    <Loaded query={why}>
      {(answer) => (
        <>
          <h1>{answer.job}</h1>
          <Note>The log of {id} · <a href={address("jobs", answer.job)}>All runs of this job</a></Note>
          <Why why={answer} withOutput />
          <Loaded query={timeline}>{(drawn) => <Timeline {...drawn} />}</Loaded>
        </>
      )}
    </Loaded>
  );
}

export interface Report {
  as_of: string;
  run: RunDetail;
  why: Schemas["Why"];
  timeline: Schemas["Timeline"] | null;
}

export function ReportPage({ as_of, run, why, timeline }: Report): JSX.Element {
  return (
    <main>
      <Note>A report by pacer, as of {momentWithZone(as_of)}.{run.state === "running" && " The run was still going on, and this file does not follow it."}</Note>
      <RunStory run={run} isReport analysis={<><Why why={why} /><Timeline timeline={timeline} /></>} />
    </main>
  );
}
