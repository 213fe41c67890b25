import { cx } from "../lib/cx";

interface Props {
  label: string;
  /** The reading in words, such as "12k of 200k". */
  text: string;
  /** From 0 to 1. */
  fraction: number;
  /** For progress, where being full is no cause for alarm. */
  neutral?: boolean;
}

export function Gauge({ label, text, fraction, neutral }: Props) {
  const percent = Math.min(100, fraction * 100);
  const fill = neutral || percent < 80 ? "bg-accent" : percent < 100 ? "bg-warning" : "bg-danger";
  return (
    <div className="flex min-w-0 flex-1 flex-col justify-between">
      <div className="mb-1.5 flex flex-wrap justify-between gap-x-2 text-xs text-muted">
        <span>{label}</span>
        <span className="tabular-nums">{text}</span>
      </div>
      {/* biome-ignore lint/a11y/useSemanticElements: a native meter cannot be styled alike in every webview */}
      <div
        role="meter"
        aria-label={label}
        aria-valuenow={Math.round(percent)}
        aria-valuetext={text}
        className="h-1.5 overflow-hidden rounded-full bg-hover"
      >
        <div
          className={cx("h-full rounded-full motion-safe:transition-[width]", fill, percent > 0 && "min-w-1.5")}
          style={{ width: `${percent}%` }}
        />
      </div>
    </div>
  );
}
