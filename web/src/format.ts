export function duration(seconds: number): string {
  if (seconds < 10) return `${Number(seconds.toFixed(1))}s`;
  const whole = Math.round(seconds);
  const two = (value: number): string => String(value).padStart(2, "0");
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m${two(whole % 60)}s`;
  return `${Math.floor(whole / 3600)}h${two(Math.floor(whole / 60) % 60)}m`;
}

/** Runs that an older store holds have no unit. */
export function cost(amount: number, unit: string | null | undefined): string {
  return unit ? `${money(amount)} ${unit}` : money(amount);
}

export function money(amount: number): string {
  return amount >= 1 || amount === 0 ? amount.toFixed(2) : amount.toPrecision(2);
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

export function plain(value: number): string {
  return String(Number(value.toPrecision(3)));
}

export function size(mb: number | null): string {
  if (mb === null) return "";
  return mb >= 1e6 ? `${plain(mb / 1e6)} TB` : mb >= 1e3 ? `${plain(mb / 1e3)} GB` : `${plain(mb)} MB`;
}

export function moment(time: string | null): string {
  return time ? new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }) : "";
}
