import { useEffect, useState } from "preact/hooks";
import { get, type Answer, type Asking, type GetRoute } from "./api";

export const LIVE_MS = 2000;
export const LIST_MS = 5000;
export const SLOW_MS = 60_000;

/** After this, an answer that is still awaited makes what is shown old. */
const OVERDUE_MS = 10_000;
const RETRY_MS = 3000;

export interface Query<Data> {
  /** Always the answer to the present question, never to an earlier one. */
  data?: Data;
  /** Why the last try failed. With data, that is no longer current. */
  error?: Error;
  answeredAt?: Date;
  reload: () => void;
}

interface Options extends Omit<Asking, "signal"> {
  everyMs?: number;
  /** For a question that is being typed. */
  afterMs?: number;
  /** The answer is dropped, and asked for anew, when this changes. */
  version?: string;
}

/** Every page loads, refreshes and fails through this. A question that is left behind is aborted. */
export function useQuery<Path extends GetRoute>(route: Path, options: Options = {}): Query<Answer<Path>> {
  const { name, fields, everyMs, afterMs = 0, version } = options;
  const key = JSON.stringify([route, name, fields, version]);
  const [state, setState] = useState<{ key: string } & Omit<Query<Answer<Path>>, "reload">>({ key });
  const [reloads, setReloads] = useState(0);

  useEffect(() => {
    const leaving = new AbortController();
    const fail = (error: Error): void => setState((old) => ({ ...(old.key === key && old), key, error }));
    let timer = 0;
    const ask = async (): Promise<void> => {
      const silence = new Error("pacer is slow to answer");
      timer = setTimeout(() => setState((old) => (old.key === key && old.data ? { ...old, error: silence } : old)), OVERDUE_MS);
      let pauseMs = everyMs;
      try {
        const data = await get(route, { name, fields, signal: leaving.signal });
        if (!leaving.signal.aborted) setState({ key, data, answeredAt: new Date() });
      } catch (error) {
        if (!leaving.signal.aborted) fail(error as Error);
        const { status = 0 } = error as { status?: number };
        if (status === 0 || status >= 429) pauseMs = RETRY_MS;
      }
      clearTimeout(timer);
      if (pauseMs !== undefined && !leaving.signal.aborted) timer = setTimeout(() => void ask(), pauseMs);
    };
    timer = setTimeout(() => void ask(), afterMs);
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [key, reloads]);

  return { ...(state.key === key && state), reload: () => setReloads((count) => count + 1) };
}
