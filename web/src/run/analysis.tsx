import type { JSX } from "preact";
import type { Schemas } from "../api";
import { counted, duration, maybe } from "../format";
import { Facts, Hint, Name } from "../parts/basics";
import { Lanes, type Bar } from "../parts/lanes";
import { Table } from "../parts/table";

const STAGE_COLOURS = 6;
const MOST_STAGES_NAMED = 12;

/** `withOutput` is for a log, which has no record of pacer's own to tell of its failure. */
export function Why({ why, withOutput }: { why: Schemas["Why"]; withOutput?: boolean }): JSX.Element {
  const { usual, failure, causes } = why;
  const settings = Object.entries(failure?.settings ?? {}).map(([key, value]) => `--conf ${key}=${value}`);
  return (
    <>
      <h2>Why</h2>
      <p class="prose">{why.summary}</p>
      {usual && <Facts of={{ "This run": duration(why.time_s), "Usual": duration(usual.time_s), "Difference": maybe(why.difference_s, duration) }} />}
      {causes.length > 0 && (
        <Table caption="Where the difference came from" rows={causes} columns={[
          { title: "Time", kind: "number", cell: (part) => duration(part.time_s) },
          { title: "Cause", cell: (part) => part.text },
          { title: "Evidence", kind: "prose", cell: (part) => part.evidence },
        ]} />
      )}
      {withOutput && failure?.error && <Hint command={failure.error}>Its error:</Hint>}
      {settings.length > 0 && <Hint command={settings.join(" ")}>To try:</Hint>}
    </>
  );
}

export function Timeline({ timeline }: { timeline: Schemas["Timeline"] | null }): JSX.Element | null {
  if (!timeline) return null;
  const { stages, executors, executors_left_out: leftOut, end_s: end } = timeline;
  const places = new Map(stages.map(({ stage }, place) => [stage, place]));
  const barOf = ({ stage, start_s, end_s }: Schemas["Spell"]): Bar => ({
    start: start_s, end: end_s, title: `stage ${stage}`, colour: `stage-${(places.get(stage) ?? 0) % STAGE_COLOURS}`,
  });
  const longest = [...stages].sort((a, b) => b.end_s - b.start_s - (a.end_s - a.start_s)).slice(0, MOST_STAGES_NAMED);
  const stageLanes = stages.filter((stage) => longest.includes(stage)).map((stage) => ({
    label: <Name text={`Stage ${stage.stage}: ${stage.name}`} />,
    bars: [{ ...barOf(stage), title: `stage ${stage.stage}, ${counted(stage.tasks, "task")}` }],
  }));
  const inOrder = [...executors].sort((a, b) => a.id.localeCompare(b.id, undefined, { numeric: true }));
  const executorLanes = inOrder.map(({ id, lost, added_s, removed_s, spells }) => ({
    label: <Name text={`Executor ${id}${lost ? " (lost)" : ""}`} />,
    bars: [{ start: added_s, end: removed_s, title: "held", colour: "rule" }, ...spells.map(barOf)],
  }));
  return (
    <Lanes title="Stages over executors" lanes={[...stageLanes, ...executorLanes]} end={end}>
      Grey is an executor that was held and had no task. Times count from the application's start.
      {stages.length > longest.length && ` Of ${stages.length} stages, the ${longest.length} longest have a line of their own.`}
      {leftOut > 0 && ` ${counted(leftOut, "more executor")} not shown.`}
    </Lanes>
  );
}
