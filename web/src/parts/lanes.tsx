import type { JSX } from "preact";
import { duration } from "../format";
import type { Content } from "./basics";

export interface Bar {
  start: number;
  end: number;
  title: string;
  /** One of the page's colours. */
  colour: string;
}

export interface Lane {
  label: Content;
  bars: Bar[];
  /** A time that is marked. */
  due?: number | null;
}

interface LanesProps {
  title: string;
  lanes: Lane[];
  end: number;
  /** It is drawn through all lanes. */
  deadline?: number;
  children: Content;
}

/** Bars along one time axis. The children say how to read them. */
export function Lanes({ title, lanes, end, deadline, children }: LanesProps): JSX.Element {
  const place = (time: number): string => `${(100 * Math.max(0, time)) / (end || 1)}%`;
  return (
    <figure class="card">
      <figcaption>{title}</figcaption>
      <div class="lanes" role="group" aria-label={title}>
        {lanes.map(({ label, bars, due }) => (
          <>
            <div>{label}</div>
            <div class="track">
              {bars.map((bar) => (
                <span title={`${bar.title}: ${duration(bar.start)} to ${duration(bar.end)}`}
                  style={{ left: place(bar.start), width: place(bar.end - bar.start), background: `var(--${bar.colour})` }} />
              ))}
              {typeof due === "number" && <span class="due" title={`to end by ${duration(due)}`} style={{ left: place(due) }} />}
              {deadline !== undefined && <span class="deadline" style={{ left: place(deadline) }} />}
            </div>
          </>
        ))}
        <div />
        <div class="ticks">{[0, end / 2, end].map((time) => <span>{duration(time)}</span>)}</div>
      </div>
      <p class="note">{children}</p>
    </figure>
  );
}
