// Figures are written as the commands write them.

export function duration(seconds: number): string {
  if (seconds < 0) return (seconds > -0.05 ? "" : "-") + duration(-seconds);
  if (seconds < 9.95) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  const two = (value: number): string => String(value).padStart(2, "0");
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m${two(whole % 60)}s`;
  return `${Math.floor(whole / 3600)}h${two(Math.floor(whole / 60) % 60)}m`;
}

export function money(amount: number): string {
  return amount.toFixed(Math.abs(amount) < 1 ? 3 : 2);
}

/** What an older pacer stored has no unit. */
export function cost(amount: number, unit: string | null): string {
  return `${money(amount)} ${unit ?? "(unit unknown)"}`;
}

export function percent(share: number): string {
  return share > 0.99 && share < 1 ? `${Math.min(99.9, 100 * share).toFixed(1)}%` : `${Math.round(100 * share)}%`;
}

export function plain(value: number): string {
  return String(Number(value.toPrecision(3)));
}

export function size(mb: number): string {
  if (mb >= 1e6) return `${(mb / 1e6).toFixed(1)} TB`;
  if (mb >= 1e3) return `${(mb / 1e3).toFixed(1)} GB`;
  return mb >= 1 ? `${mb.toFixed(1)} MB` : `${(mb * 1e3).toFixed(1)} kB`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** In the browser's zone. */
export function moment(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function momentWithZone(time: string | Date): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
}

export function parameters(values: Record<string, number>, separator = ", "): string {
  return Object.entries(values).map(([name, value]) => `${name}=${value}`).join(separator);
}

/** Empty for a value that is not known. */
export function maybe<Value>(value: Value | null | undefined, format: (known: Value) => string): string {
  return value === null || value === undefined ? "" : format(value);
}
