import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { duration, maybe, money, percent, plain } from "../format";

/** A missing value leaves a gap in its line. */
export type Point = [x: number, y: number | null | undefined, name?: string];

export interface Series {
  label: string;
  colour: "main" | "second" | "limit" | "faint";
  look?: "line" | "steps" | "dashed" | "dotted" | "dots" | "mark" | "bars";
  points: Point[];
}

export interface Axis {
  format: (value: number) => string;
  /** The distances that ticks may have. */
  steps?: number[];
  /** What goes beyond it is cut off. */
  most?: number;
  /** At each end, in its own unit. */
  margin?: number;
}

export const TIME: Axis = { format: duration, steps: [0.1, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400, 604800, 6048000] };
export const COUNT: Axis = { format: plain, steps: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000, 20000] };
export const SHARE: Axis = { format: percent };
export const MONEY: Axis = { format: money };

const HEIGHT = 220;
const DASHES: Partial<Record<string, number[]>> = { dashed: [7, 5], dotted: [2, 4] };

interface ChartProps {
  title: string;
  x: Axis;
  y: Axis;
  series: Series[];
  /** Shades between the first two series. */
  band?: boolean;
}

function colour(name: string): () => string {
  return () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

function axisOptions({ format, steps }: Axis): uPlot.Axis {
  const lines = { stroke: colour("rule"), width: 1 };
  return { stroke: colour("dim"), grid: lines, ticks: lines, incrs: steps, values: (_, ticks) => ticks.map(format) };
}

/** Those with a gap on each side, which no line shows. */
function lonePoints(plot: uPlot, column: number): number[] {
  const known = Array.from(plot.data[column] ?? [], (value, at) => ({ value, at })).filter(({ value }) => value !== undefined);
  const isGap = (place: number): boolean => (known[place]?.value ?? null) === null;
  return known.filter((_, place) => !isGap(place) && isGap(place - 1) && isGap(place + 1)).map(({ at }) => at);
}

function seriesOptions({ colour: name, look = "line" }: Series): uPlot.Series {
  const paths = { dots: () => null, mark: () => null, steps: uPlot.paths.stepped?.({ align: 1 }), bars: uPlot.paths.bars?.({ size: [0.7, 40] }) };
  return {
    stroke: colour(name),
    fill: look === "bars" ? colour(name) : undefined,
    width: look === "bars" ? 0 : 2,
    dash: DASHES[look],
    paths: look in paths ? paths[look as keyof typeof paths] : undefined,
    points: look === "dots" || look === "mark"
      ? { show: true, size: look === "mark" ? 14 : 7, fill: colour(name) }
      : { show: false, size: 5, fill: colour(name), filter: look === "bars" ? null : lonePoints },
  };
}

/** uPlot wants one row for each x; undefined is passed over there, and null is a gap. */
function aligned(series: Series[]): uPlot.AlignedData {
  const all = series.flatMap(({ points }, column) => points.map(([x, y]) => ({ x, y: y ?? null, column })));
  const rows: { x: number; values: (number | null)[] }[] = [];
  for (const { x, y, column } of all.sort((a, b) => a.x - b.x)) {
    const last = rows.at(-1);
    const row = last?.x === x && last.values[column] === undefined ? last : { x, values: [] };
    row.values[column] = y;
    if (row !== last) rows.push(row);
  }
  return [rows.map((row) => row.x), ...series.map((_, column) => rows.map((row) => row.values[column]))];
}

/** As many as fit, those of the last series first. */
function drawNames(plot: uPlot, series: Series[]): void {
  const { ctx: pen, bbox } = plot;
  const line = 13 * devicePixelRatio;
  const taken: DOMRect[] = [];
  Object.assign(pen, { font: `${line * 0.9}px system-ui`, fillStyle: colour("ink")(), textAlign: "left", textBaseline: "top" });
  for (const [x, y, name] of [...series].reverse().flatMap((one) => one.points)) {
    if (!name || typeof y !== "number") continue;
    const { width } = pen.measureText(name);
    const left = Math.min(plot.valToPos(x, "x", true) + line / 2, bbox.left + bbox.width - width);
    const box = new DOMRect(left, Math.max(0, plot.valToPos(y, "y", true) - 1.6 * line), width + line / 2, line);
    if (taken.some((other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom)) continue;
    taken.push(box);
    pen.fillText(name, box.left, box.top);
  }
}

function Mark({ colour: name, look = "line" }: Series): JSX.Element {
  const paint = `var(--${name})`;
  const shape = look === "bars" ? <rect x="7" y="1" width="10" height="10" fill={paint} />
    : look === "dots" || look === "mark" ? <circle cx="12" cy="6" r={look === "mark" ? 6 : 3.5} fill={paint} />
    : <path d="M0 6H24" stroke={paint} stroke-width="2" stroke-dasharray={DASHES[look]?.join(" ")} />;
  return <svg width="24" height="12" aria-hidden="true">{shape}</svg>;
}

/** For those who cannot see it. */
function inWords({ title, x, y, series }: ChartProps): string {
  const parts = series.map(({ label, points }) => {
    const values = points.flatMap(([, value]) => value ?? []);
    const last = points.findLast(([, value]) => typeof value === "number");
    if (!last) return `${label}: none`;
    const gaps = points.indexOf(last) - points.findIndex(([, value]) => typeof value === "number") >= values.length;
    return `${label}: ${values.length} points up to ${y.format(Math.max(...values))}, the last ${maybe(last[1], y.format)} at ${x.format(last[0])}${gaps ? ", with gaps" : ""}`;
  });
  return [title, ...parts, ...(y.most ? [`cut off at ${y.format(y.most)}`] : [])].join("; ");
}

/** It follows its container's width and the colour scheme. */
export function Chart(props: ChartProps): JSX.Element {
  const { title, x, y, series, band } = props;
  const area = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const latest = useRef(props);
  latest.current = props;
  const [pointed, setPointed] = useState<number | null>(null);

  useLayoutEffect(() => {
    const box = area.current;
    if (!box) return;
    const margin = x.margin ?? 0;
    const own = (plot.current = new uPlot({
      width: box.clientWidth,
      height: HEIGHT,
      padding: [14, 22, 0, 0],
      legend: { show: false },
      cursor: { drag: { x: false }, y: false },
      scales: {
        x: { time: false, range: (_, least, most) => (most > least || margin ? [least - margin, most + margin] : [0, 2 * most || 1]) },
        y: { range: (_, least, most) => [Math.min(0, 1.08 * least), Math.min(1.08 * Math.max(0, most) || 1, latest.current.y.most ?? Infinity)] },
      },
      axes: [{ ...axisOptions(x), space: 70, size: 32 }, { ...axisOptions(y), size: 70 }],
      series: [{}, ...series.map(seriesOptions)],
      bands: band ? [{ series: [2, 1], fill: colour("band") }] : [],
      hooks: { draw: [(self) => drawNames(self, latest.current.series)], setCursor: [(self) => setPointed(self.cursor.idx ?? null)] },
    }, aligned(series), box));
    const sizes = new ResizeObserver(() => own.setSize({ width: box.clientWidth, height: HEIGHT }));
    sizes.observe(box);
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    scheme.onchange = () => own.redraw();
    return () => {
      scheme.onchange = null;
      sizes.disconnect();
      own.destroy();
    };
  }, [series.map((one) => one.label).join()]);
  useLayoutEffect(() => plot.current?.setData(aligned(series)), [series]);

  const valueIn = (column: number): number | null | undefined => (pointed === null ? null : plot.current?.data[column]?.[pointed]);
  const nameIn = ({ points }: Series): string => points.find(([at]) => at === valueIn(0))?.[2] ?? "";
  return (
    <figure class="card">
      <figcaption>{title}</figcaption>
      <div ref={area} role="img" aria-label={inWords(props)} />
      <ul class="legend">
        {series.map((one, column) => <li key={one.label}><Mark {...one} /> {one.label} <b>{maybe(valueIn(column + 1), y.format)} {nameIn(one)}</b></li>)}
        <li>{maybe(valueIn(0), (at) => `at ${x.format(at)}`)}</li>
      </ul>
    </figure>
  );
}
