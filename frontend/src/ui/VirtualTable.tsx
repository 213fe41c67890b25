import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import {
  Fragment,
  type KeyboardEvent,
  type MouseEvent,
  memo,
  type ReactNode,
  type SyntheticEvent,
  useEffect,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import { cx } from "../lib/cx";
import { endSteps, rowSteps, within } from "../lib/rows";

export interface Column<Row> {
  header: string;
  /** The header is for screen readers alone. */
  unlabelled?: boolean;
  /** Its width and alignment, and the container widths at which it is hidden. */
  className?: string;
  sort?: { direction?: "ascending" | "descending"; toggle: () => void };
  /** Controls take the tabIndex, so that Tab visits one row and the arrow keys reach the rest. */
  cell: (row: Row, tabIndex: 0 | -1) => ReactNode;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  rowHeight: number;
  /** Without it rows keep their elements by position, which is quicker when a search replaces them all. */
  rowKey?: (row: Row) => string | number;
  isCurrent?: (row: Row) => boolean;
  /** For the mouse. A control in the row must do the same for the keyboard. */
  onRowClick?: (row: Row) => void;
  /** Given while there are more rows to load. */
  onEndReached?: () => void;
  /** What chose the rows, such as a search. When it changes, the table goes back to the top. */
  source?: unknown;
  className?: string;
}

const steps = { ...rowSteps, ...endSteps };
const controlsOf = (row: Element | null | undefined) => [...(row?.querySelectorAll<HTMLElement>("button,input") ?? [])];
const rowOf = ({ target }: SyntheticEvent) => (target as Element).closest("tr");
const indexOf = (event: SyntheticEvent) => Number(rowOf(event)?.getAttribute("aria-rowindex")) - 2;

/** A table that draws only the rows in view. */
export function VirtualTable<Row>(props: Props<Row>) {
  const { label, rows, columns, rowHeight, rowKey, isCurrent, onRowClick, onEndReached, source, className } = props;
  const scroller = useRef<HTMLElement>(null);
  const [cursor, setCursor] = useState(0);
  const active = within(cursor, rows.length);
  const items = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 2,
    // The row that has the focus must outlast being scrolled away.
    rangeExtractor: (range) => [...new Set([...defaultRangeExtractor(range), active])].sort((a, b) => a - b),
  }).getVirtualItems();
  const drawnRows = (items.at(-1)?.index ?? -1) + 1;

  useEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
    setCursor(0);
  }, [source]);

  useEffect(() => {
    if (drawnRows >= rows.length) onEndReached?.();
  }, [drawnRows, rows.length, onEndReached]);

  function moveFocus(event: KeyboardEvent) {
    const step = steps[event.key];
    if (!step) return;
    event.preventDefault();
    const place = controlsOf(rowOf(event)).indexOf(event.target as HTMLElement);
    const next = within(active + step, rows.length);
    flushSync(() => setCursor(next));
    controlsOf(scroller.current?.querySelector(`[aria-rowindex="${next + 2}"]`))[place]?.focus();
  }

  function onClick(event: MouseEvent) {
    const row = rows[indexOf(event)];
    if (row !== undefined && !(event.target as Element).closest("button,input,label")) onRowClick?.(row);
  }

  return (
    <section
      ref={scroller}
      aria-label={`${label}, scrollable`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a table without controls must still scroll by keyboard
      tabIndex={0}
      className={cx(
        "@container relative min-h-0 scroll-pt-10 scroll-pb-3 overflow-y-auto -outline-offset-2 [overflow-anchor:none]",
        className,
      )}
    >
      <table
        aria-label={label}
        aria-rowcount={onEndReached ? -1 : rows.length + 1}
        className="w-full table-fixed border-separate border-spacing-0 text-left tabular-nums"
      >
        <thead>
          <tr aria-rowindex={1}>
            {columns.map((column) => (
              <HeaderCell key={column.header} {...column} />
            ))}
          </tr>
        </thead>
        <tbody onFocus={(event) => setCursor(indexOf(event))} onKeyDown={moveFocus} onClick={onClick}>
          {items.map(({ index }, place) => {
            const row = rows[index];
            if (row === undefined) return null;
            return (
              <Fragment key={rowKey?.(row) ?? index}>
                <Gap height={(index - (items[place - 1]?.index ?? -1) - 1) * rowHeight} />
                <TableRow
                  row={row}
                  index={index}
                  columns={columns}
                  height={rowHeight}
                  active={index === active}
                  current={isCurrent?.(row)}
                />
              </Fragment>
            );
          })}
          <Gap height={(rows.length - drawnRows) * rowHeight} />
        </tbody>
      </table>
    </section>
  );
}

const cellEdges = "border-b px-1.5 whitespace-nowrap first:pl-3.5 last:pr-3.5";

interface RowProps<Row> {
  row: Row;
  index: number;
  columns: Column<Row>[];
  height: number;
  active: boolean;
  current?: boolean;
}

function PlainRow<Row>({ row, index, columns, height, active, current }: RowProps<Row>) {
  return (
    <tr
      aria-rowindex={index + 2}
      aria-current={current || undefined}
      style={{ height }}
      className={current ? "bg-accent-soft" : "hover:bg-sunken"}
    >
      {columns.map(({ header, className, cell }) => (
        <td key={header} className={cx(cellEdges, "border-line/60", className)}>
          {cell(row, active ? 0 : -1)}
        </td>
      ))}
    </tr>
  );
}

/** Scrolling draws only the rows that come into view. */
const TableRow = memo(PlainRow) as typeof PlainRow;

function HeaderCell({ header, unlabelled, className, sort }: Omit<Column<never>, "cell">) {
  const Arrow = sort?.direction === "ascending" ? ArrowUp : ArrowDown;
  return (
    <th
      scope="col"
      aria-sort={sort?.direction}
      className={cx(cellEdges, "sticky top-0 z-1 h-8 border-line bg-surface text-xs font-medium text-muted", className)}
    >
      {sort ? (
        <button
          type="button"
          onClick={sort.toggle}
          className={cx("inline-flex h-6 items-center gap-0.5 rounded-sm hover:text-ink", sort.direction && "text-ink")}
        >
          {header}
          {sort.direction && <Arrow aria-hidden size={12} />}
        </button>
      ) : (
        <span className={cx(unlabelled && "sr-only")}>{header}</span>
      )}
    </th>
  );
}

/** Stands in for the rows that are not drawn. */
function Gap({ height }: { height: number }) {
  if (height === 0) return null;
  return (
    <tr aria-hidden>
      <td style={{ height }} />
    </tr>
  );
}
