import type { ComponentChildren, JSX } from "preact";
import { percent } from "../format";
import type { Query } from "../query";
import { address } from "../route";

export type Content = ComponentChildren;

const TONES: Record<string, string> = {
  "on time": "good", succeeded: "good",
  "at risk": "bad", overdue: "bad", late: "bad", failed: "bad", refused: "bad", crashed: "bad",
};

/** A smaller change of time is only scatter. */
const NOTABLE_TREND = 0.1;

export function Badge({ state }: { state: string }): JSX.Element {
  return <span class={`badge ${TONES[state] ?? ""}`}>{state}</span>;
}

export function Problem({ children }: { children: Content }): JSX.Element {
  return <p class="problem" role="alert">{children}</p>;
}

export function Note({ children }: { children: Content }): JSX.Element {
  return <p class="note">{children}</p>;
}

export function Hint({ children, command }: { children: Content; command: string | null }): JSX.Element {
  return <div class="card"><p>{children}</p>{command && <pre>{command}</pre>}</div>;
}

export function NoJobs(): JSX.Element {
  return (
    <Hint command={"pacer import /tmp/spark-events\npacer run --deadline 45m -- spark-submit job.py"}>
      There are no jobs yet. Import the logs that you have, or run a job once:
    </Hint>
  );
}

/** Those with no value are left out. */
export function Facts({ of }: { of: Record<string, Content> }): JSX.Element {
  const known = Object.entries(of).filter(([, value]) => Boolean(value));
  return <dl>{known.map(([name, value]) => <div key={name}><dt>{name}</dt><dd>{value}</dd></div>)}</dl>;
}

export function Field({ label, children }: { label: string; children: Content }): JSX.Element {
  return <label><span>{label}</span>{children}</label>;
}

/** A long one is cut short, and shown whole on hover. */
export function Name({ text, section, id = text }: { text: string; section?: string; id?: string }): JSX.Element {
  return section ? <a class="name" title={text} href={address(section, id)}>{text}</a> : <span class="name" title={text}>{text}</span>;
}

export function growthOf(time: number | null, usual: number | null): number | null {
  return time !== null && usual ? time / usual - 1 : null;
}

export function Trend({ growth }: { growth: number | null }): JSX.Element | null {
  if (growth === null) return null;
  const title = "Its time against the mean of up to seven runs before";
  if (Math.abs(growth) < NOTABLE_TREND) return <span class="dim" title={title}>steady</span>;
  return <span class={growth > 0 ? "worse" : "better"} title={title}>{percent(Math.abs(growth))} {growth > 0 ? "slower" : "faster"}</span>;
}

/** The answer; or that it is awaited, has failed, or is no longer current. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => Content }): JSX.Element {
  const { data, error, answeredAt } = query;
  if (data === undefined) return error ? <Problem>{error.message}</Problem> : <p class="busy" role="status">Loading…</p>;
  return (
    <>
      {error && <Problem>This is as of {answeredAt?.toLocaleTimeString()}, and may no longer be so: {error.message}</Problem>}
      <div class={error && "stale"}>{children(data)}</div>
    </>
  );
}
