import { type KeyboardEvent, memo, type ReactNode, useId } from "react";
import type { Exchange, TrafficSession } from "../../api/traffic";
import { formatTokens } from "../../lib/counts";
import { cx } from "../../lib/cx";
import { endSteps, rowSteps } from "../../lib/rows";
import { formatDuration } from "../../lib/time";
import {
  basisHints,
  costText,
  firstTokenText,
  fullTime,
  kindNames,
  promptTokens,
  sessionName,
  shortTime,
} from "./describe";
import { Status } from "./Status";
import { rowHeight, type TrafficList } from "./useTrafficList";

interface Column {
  header: string;
  className: string;
  cell: (x: Exchange, sessions: TrafficSession[]) => ReactNode;
  title?: (x: Exchange) => string | undefined;
}

const columns: Column[] = [
  {
    header: "Time",
    className: "w-15 text-muted",
    cell: (x) => shortTime(x.startedAt),
    title: (x) => fullTime(x.startedAt),
  },
  {
    header: "Session",
    className: "w-18 @3xl:w-[15%] @max-xl:hidden",
    cell: (x, sessions) => sessionName(x.session, sessions),
  },
  { header: "Kind", className: "w-19 text-muted @max-xl:hidden", cell: (x) => kindNames[x.kind] ?? "Other" },
  {
    header: "Model",
    className: "flex-1",
    cell: (x) => x.model.split("/").at(-1) || x.path,
    title: (x) => (x.fallback ? `${x.model}, a fallback` : x.model),
  },
  { header: "Status", className: "text-right @3xl:w-20", cell: (x) => <Status of={x} />, title: (x) => x.error },
  {
    header: "In / out",
    className: "w-18 text-right text-muted @max-xl:hidden",
    cell: (x) => (promptTokens(x) ? `${formatTokens(promptTokens(x))} / ${formatTokens(x.outputTokens)}` : "–"),
  },
  { header: "Cost", className: "w-19 text-right", cell: costText, title: (x) => basisHints[x.basis] },
  {
    header: "First",
    className: "w-12 text-right text-muted @max-2xl:hidden",
    cell: firstTokenText,
    title: () => "Time to first token",
  },
  {
    header: "Total",
    className: "w-12 text-right text-muted @max-xl:hidden",
    cell: (x) => formatDuration(x.durationMs),
  },
];

/** Scrolling draws only the rows that come into view. */
const Cells = memo(({ x, sessions }: { x: Exchange; sessions: TrafficSession[] }) =>
  columns.map(({ header, className, cell, title }) => (
    <span key={header} title={title?.(x)} className={cx("shrink-0 truncate", className)}>
      <span className="sr-only">{header} </span>
      {cell(x, sessions)}
    </span>
  )),
);

const steps = { ...rowSteps, ...endSteps };
const line = "flex items-center gap-1.5 px-3 text-xs tabular-nums @3xl:gap-3";

interface Props {
  list: TrafficList;
  sessions: TrafficSession[];
  onOpen: () => void;
}

/** Only the rows in view are drawn, and only those near them are loaded. */
export function ExchangeList({ list, sessions, onOpen }: Props) {
  const id = useId();
  const items = list.virtual.getVirtualItems();

  function onKeyDown(event: KeyboardEvent) {
    const step = steps[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    if (step || !list.selected) void list.move(step ?? 1);
    if (!step) onOpen();
  }

  return (
    <>
      <div
        aria-hidden
        className={cx(
          line,
          "h-8 shrink-0 overflow-hidden border-b border-line font-medium [scrollbar-gutter:stable] *:text-muted",
        )}
      >
        {columns.map(({ header, className }) => (
          <span key={header} className={cx("shrink-0 truncate", className)}>
            {header}
          </span>
        ))}
      </div>
      <div
        ref={list.scroller}
        role="listbox"
        aria-label="Exchanges"
        aria-activedescendant={
          items.some(({ index }) => index === list.active && list.rowAt(index)) ? `${id}-${list.active}` : undefined
        }
        tabIndex={0}
        onKeyDown={onKeyDown}
        className="min-h-0 flex-1 overflow-y-auto -outline-offset-2 [scrollbar-gutter:stable]"
      >
        <div className="relative" style={{ height: list.virtual.getTotalSize() }}>
          {items.map(({ index, start }) => {
            const x = list.rowAt(index);
            if (!x) return null;
            const selected = x.id === list.selected?.id;
            return (
              // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list handles the keys
              <div
                key={x.id}
                id={`${id}-${index}`}
                role="option"
                aria-selected={selected}
                aria-posinset={index + 1}
                aria-setsize={list.total}
                onClick={() => {
                  list.select({ id: x.id, index });
                  onOpen();
                }}
                style={{ top: start, height: rowHeight }}
                className={cx(
                  line,
                  "absolute inset-x-0 border-b border-line/60 select-none",
                  selected ? "bg-accent-soft" : "hover:bg-sunken",
                )}
              >
                <Cells x={x} sessions={sessions} />
              </div>
            );
          })}
        </div>
      </div>
    </>
  );
}
