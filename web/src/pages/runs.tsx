import type { JSX } from "preact";
import type { Run } from "../api";
import { Hint, Loaded, type Content } from "../parts/basics";
import { PAGE_ROWS, Pager, Search, Table, usePaging, type Column } from "../parts/table";
import { LIVE_MS, useQuery } from "../query";
import { RUN_COLUMNS } from "../run/columns";

const TYPING_PAUSE_MS = 150;
const { job, state, target, started, time, deadline, cost, trend, serviceTime, serviceTarget } = RUN_COLUMNS;

interface RunListProps {
  title: string;
  route: "/runs" | "/holds";
  columns: Column<Run>[];
  ifNone: Content;
}

/** The server searches, sorts and pages, since there may be very many. */
function RunList({ title, route, columns, ifNone }: RunListProps): JSX.Element {
  const paging = usePaging();
  const { search, sort, isAscending, offset } = paging;
  const fields = { search, sort, ascending: String(isAscending), offset: String(offset), limit: String(PAGE_ROWS) };
  const query = useQuery(route, { fields, everyMs: LIVE_MS, afterMs: search ? TYPING_PAUSE_MS : 0 });
  return (
    <>
      <h1>{title}</h1>
      <Search paging={paging} />
      <Loaded query={query}>
        {(page) => {
          const rows = "runs" in page ? page.runs : page.holds;
          if (rows.length === 0 && !search && offset === 0) return ifNone;
          return (
            <>
              <Table caption={sort ? `By ${sort}` : "Newest first"} columns={columns} rows={rows} paging={paging} />
              <Pager paging={paging} shown={rows.length} hasMore={page.has_more} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}

export function RunsPage(): JSX.Element {
  const ifNone = <Hint command="pacer run --deadline 45m -- spark-submit job.py">pacer has run nothing yet. Start a run in the planner, or:</Hint>;
  return <RunList title="Runs" route="/runs" columns={[job, state, target, started, time, deadline, cost, trend]} ifNone={ifNone} />;
}

export function HoldsPage(): JSX.Element {
  const ifNone = <Hint command="pacer hold --service-time 2m --on TARGET">No cluster is held. To keep a shared cluster's service time:</Hint>;
  return <RunList title="Held clusters" route="/holds" columns={[job, state, target, started, time, serviceTime, serviceTarget, cost]} ifNone={ifNone} />;
}
