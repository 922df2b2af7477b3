import type { JSX } from "preact";
import { setFields, usePlace } from "../route";
import { Field, Note, type Content } from "./basics";

export const PAGE_ROWS = 25;

export interface Column<Row> {
  title: string;
  cell: (row: Row) => Content;
  kind?: "number" | "prose";
  /** Makes the column sortable. Rows with null go last. */
  sortBy?: (row: Row) => string | number | null;
}

/** A list's search, order and page, which are kept in the address. */
export interface Paging {
  search: string;
  /** A column's title in lower case; empty for the list's own order. */
  sort: string;
  isAscending: boolean;
  offset: number;
  change: (fields: Record<string, string>) => void;
}

export function usePaging(): Paging {
  const { fields } = usePlace();
  const page = Math.max(1, Math.floor(Number(fields.page)) || 1);
  return {
    search: fields.search ?? "",
    sort: fields.sort ?? "",
    isAscending: fields.ascending === "true",
    offset: (page - 1) * PAGE_ROWS,
    change: (changes) => setFields({ page: "", ...changes }),
  };
}

function Heading<Row>({ column, paging }: { column: Column<Row>; paging?: Paging }): JSX.Element {
  if (!paging || !column.sortBy) return <th scope="col" class={column.kind}>{column.title}</th>;
  const sort = column.title.toLowerCase();
  const isChosen = paging.sort === sort;
  const ascending = String(isChosen ? !paging.isAscending : column.kind !== "number");
  return (
    <th scope="col" class={column.kind} aria-sort={isChosen ? (paging.isAscending ? "ascending" : "descending") : undefined}>
      <button type="button" class="sort" onClick={() => paging.change({ sort, ascending })}>{column.title}</button>
    </th>
  );
}

interface TableProps<Row> {
  caption: string;
  columns: Column<Row>[];
  rows: Row[];
}

export function Table<Row>({ caption, columns, rows, paging }: TableProps<Row> & { paging?: Paging }): JSX.Element {
  return (
    <div class={paging ? "card scroll paged" : "card scroll"} tabIndex={0} role="region" aria-label={caption}>
      <table>
        <caption>{caption}</caption>
        <thead><tr>{columns.map((column) => <Heading key={column.title} column={column} paging={paging} />)}</tr></thead>
        <tbody>{rows.map((row) => <tr>{columns.map((column) => <td class={column.kind}>{column.cell(row)}</td>)}</tr>)}</tbody>
      </table>
    </div>
  );
}

export function Search({ paging }: { paging: Paging }): JSX.Element {
  return (
    <Field label="Search">
      <input type="search" value={paging.search} onInput={(event) => paging.change({ search: event.currentTarget.value })} />
    </Field>
  );
}

export function Pager({ paging, shown, hasMore, total }: { paging: Paging; shown: number; hasMore: boolean; total?: number }): JSX.Element {
  const page = paging.offset / PAGE_ROWS + 1;
  const turnTo = (next: number) => () => paging.change({ page: String(next) });
  return (
    <div class="controls">
      <Note>{shown === 0 ? "Nothing matches." : `${paging.offset + 1} to ${paging.offset + shown}${total === undefined ? "" : ` of ${total}`}`}</Note>
      {page > 1 && <button type="button" class="quiet" onClick={turnTo(page - 1)}>Previous</button>}
      {hasMore && <button type="button" class="quiet" onClick={turnTo(page + 1)}>Next</button>}
    </div>
  );
}

function sorted<Row>(rows: Row[], sortBy: NonNullable<Column<Row>["sortBy"]>, isAscending: boolean): Row[] {
  return [...rows].sort((one, other) => {
    const [a, b] = [sortBy(one), sortBy(other)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "number" && typeof b === "number" ? a - b : String(a).localeCompare(String(b), undefined, { numeric: true });
    return isAscending ? order : -order;
  });
}

/** For rows that are all at hand. A page has at most one. */
export function List<Row>({ caption, columns, rows, textOf }: TableProps<Row> & { textOf: (row: Row) => string }): JSX.Element {
  const paging = usePaging();
  const wanted = paging.search.trim().toLowerCase();
  const found = rows.filter((row) => textOf(row).toLowerCase().includes(wanted));
  const sortBy = columns.find((column) => column.title.toLowerCase() === paging.sort)?.sortBy;
  const page = (sortBy ? sorted(found, sortBy, paging.isAscending) : found).slice(paging.offset, paging.offset + PAGE_ROWS);
  return (
    <>
      <Search paging={paging} />
      <Table caption={caption} columns={columns} rows={page} paging={paging} />
      <Pager paging={paging} shown={page.length} hasMore={found.length > paging.offset + PAGE_ROWS} total={found.length} />
    </>
  );
}
