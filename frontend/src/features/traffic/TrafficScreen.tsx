import { ArrowDownUp, ArrowUp, SearchX } from "lucide-react";
import { useEffect, useState } from "react";
import { followTraffic, type TrafficFilter, type TrafficOverview, useTrafficOverview } from "../../api/traffic";
import { useNavigate } from "../../app/navigation";
import { formatCount, plural } from "../../lib/counts";
import { cx } from "../../lib/cx";
import { useDebounced } from "../../lib/useDebounced";
import { Button } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { LinkButton } from "../../ui/LinkButton";
import { Skeleton } from "../../ui/Loaded";
import { ErrorNotice } from "../../ui/Notice";
import { CaptureNotices } from "./CaptureNotices";
import { formatBytes } from "./describe";
import { ExchangeList } from "./ExchangeList";
import { ExchangePane } from "./ExchangePane";
import { Filters } from "./Filters";
import { everything, useFilter } from "./filter";
import { TrafficHeader } from "./TrafficHeader";
import { type TrafficList, useTrafficList } from "./useTrafficList";

export function TrafficScreen() {
  const [typed, setFilter] = useFilter();
  const filter = { ...typed, search: useDebounced(typed.search.trim(), 150) };
  const [opened, setOpened] = useState(false);
  const overview = useTrafficOverview().data;
  const list = useTrafficList(filter);
  const open = opened && list.selected;
  useEffect(followTraffic, []);
  useEffect(() => {
    if (!opened && list.selected) list.scroller.current?.focus();
  }, [opened, list.selected, list.scroller]);

  return (
    <div className="@container/screen h-full">
      <div className="relative flex h-full">
        {/* In a narrow window the exchange covers the list, which keeps its place beneath. */}
        <div
          className={cx(
            "@container flex min-w-0 flex-1 flex-col gap-3 px-7 pt-6 pb-5",
            open && "invisible @5xl/screen:visible @5xl/screen:max-w-104 @5xl/screen:pr-4",
          )}
        >
          <TrafficHeader filter={filter} list={list} overview={overview} onDeleted={() => setFilter(everything)} />
          {overview && <CaptureNotices overview={overview} />}
          <Filters filter={typed} overview={overview} onChange={setFilter} />
          <ErrorNotice error={list.query.error} onRetry={list.query.refetch} />
          <div className="card flex min-h-40 flex-1 flex-col overflow-hidden">
            {list.total > 0 ? (
              <ExchangeList list={list} sessions={overview?.sessions ?? []} onOpen={() => setOpened(true)} />
            ) : (
              <NoRows list={list} filter={filter} onClear={() => setFilter(everything)} />
            )}
            <Footer list={list} overview={overview} />
          </div>
        </div>
        {open && (
          <ExchangePane id={open.id} list={list} sessions={overview?.sessions ?? []} onClose={() => setOpened(false)} />
        )}
      </div>
    </div>
  );
}

function NoRows({ list, filter, onClear }: { list: TrafficList; filter: TrafficFilter; onClear: () => void }) {
  const navigate = useNavigate();
  if (!list.query.data)
    return (
      <div className="min-h-0 flex-1 overflow-hidden p-3">
        {list.query.isPending && <Skeleton label="traffic" rows={7} />}
      </div>
    );
  if (Object.values(filter).some(Boolean)) {
    return (
      <EmptyState
        icon={SearchX}
        title="No exchange matches"
        action={<Button onClick={onClear}>Show all traffic</Button>}
      >
        {filter.search
          ? "A search looks at what was new in each exchange: the latest messages and the reply."
          : "Nothing that was captured, and is still kept, passes these filters."}
      </EmptyState>
    );
  }
  const launch = <Button onClick={() => navigate({ screen: "launch" })}>Go to Launch</Button>;
  return (
    <EmptyState icon={ArrowDownUp} title="No traffic yet" action={launch}>
      Every request and reply appears here as it happens, from this window and from the command line.
    </EmptyState>
  );
}

function Footer({ list, overview }: { list: TrafficList; overview?: TrafficOverview }) {
  const page = list.query.data;
  return (
    <div className="flex h-8 shrink-0 items-center gap-3 border-t border-line bg-sunken px-3 text-xs whitespace-nowrap text-muted tabular-nums">
      {page && <span>{plural(page.total, "exchange")}</span>}
      {page && page.newer > 0 && (
        <LinkButton onClick={list.showNewest}>
          <ArrowUp aria-hidden size={12} />
          Show {formatCount(page.newer)} newer
        </LinkButton>
      )}
      {page && page.unindexed > 0 && <span role="status">Still to search: {formatCount(page.unindexed)}</span>}
      {overview && (
        <span className="ml-auto truncate">
          {formatBytes(overview.bytes)} of {formatCount(overview.capture.megabytes)} MB, kept{" "}
          {plural(overview.capture.days, "day")}
        </span>
      )}
    </div>
  );
}
