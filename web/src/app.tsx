import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { hasToken, keepToken } from "./api";
import { BacktestsPage } from "./pages/backtests";
import { JobPage } from "./pages/job";
import { JobsPage } from "./pages/jobs";
import { OverviewPage } from "./pages/overview";
import { PlannerPage } from "./pages/planner";
import { LogPage, RunPage } from "./pages/run";
import { HoldsPage, RunsPage } from "./pages/runs";
import { SavingsPage } from "./pages/savings";
import { Me } from "./parts/actions";
import { Field, Problem } from "./parts/basics";
import { SLOW_MS, useQuery } from "./query";
import { address, usePlace, type Place } from "./route";

const SECTIONS: Record<string, string> = {
  "": "Tonight", savings: "Savings", jobs: "Jobs", plan: "Planner", runs: "Runs", holds: "Held clusters", backtests: "Backtests",
};

function Page({ section, name }: Place): JSX.Element {
  switch (section) {
    case "": return <OverviewPage />;
    case "savings": return <SavingsPage name={name} />;
    case "jobs": return name === undefined ? <JobsPage /> : <JobPage key={name} name={name} />;
    case "plan": return <PlannerPage name={name} />;
    case "runs": return name === undefined ? <RunsPage /> : <RunPage key={name} id={name} />;
    case "logs": return <LogPage id={name ?? ""} />;
    case "holds": return <HoldsPage />;
    case "backtests": return <BacktestsPage name={name} />;
    default: return <Problem>There is no such page.</Problem>;
  }
}

function SignIn({ onToken }: { onToken: () => void }): JSX.Element {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    keepToken(String(new FormData(event.target as HTMLFormElement).get("token")).trim());
    onToken();
  };
  return (
    <main>
      <h1>Sign in</h1>
      {hasToken() && <Problem>pacer does not accept that token. It may be mistyped or revoked, or the server was started with a new one.</Problem>}
      <p>Open the address that pacer serve printed, or give a token that may view or operate.</p>
      <form class="card" onSubmit={submit}>
        <Field label="Token"><input name="token" type="password" autocomplete="off" required /></Field>
        <button>Sign in</button>
      </form>
    </main>
  );
}

function SignedIn({ onRefused }: { onRefused: () => void }): JSX.Element {
  const place = usePlace();
  const me = useQuery("/me", { everyMs: SLOW_MS });
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.title = `${place.name ?? SECTIONS[place.section] ?? "pacer"} · pacer`;
  }, [place.section, place.name]);
  useLayoutEffect(() => main.current?.focus({ preventScroll: true }), [place.section]);
  const signOut = (): void => {
    keepToken("");
    onRefused();
  };
  return (
    <Me.Provider value={me.data}>
      <header>
        <strong>pacer</strong>
        <nav aria-label="Sections">
          {Object.entries(SECTIONS).map(([section, title]) => <a href={address(section)} aria-current={section === place.section ? "page" : undefined}>{title}</a>)}
        </nav>
        <span class="me">{me.data?.name}{hasToken() && <> · <button type="button" class="sort" onClick={signOut}>Sign out</button></>}</span>
      </header>
      <main ref={main} tabIndex={-1}><Page {...place} /></main>
    </Me.Provider>
  );
}

/** Whichever request is refused, the page gives way to the sign-in, and comes back after it. */
export function App(): JSX.Element {
  const [isRefused, setRefused] = useState(false);
  const refuse = (): void => setRefused(true);
  useLayoutEffect(() => {
    addEventListener("refused", refuse);
    addEventListener("signed-in", () => setRefused(false));
  }, []);
  return isRefused ? <SignIn onToken={() => setRefused(false)} /> : <SignedIn onRefused={refuse} />;
}
