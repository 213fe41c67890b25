import { ChevronDown, type LucideIcon } from "lucide-react";
import { cx } from "../lib/cx";

function chip(on: boolean): string {
  return cx(
    "h-7 rounded-full border text-xs font-medium whitespace-nowrap",
    on ? "border-accent bg-accent-soft text-accent" : "border-edge/50 bg-surface text-muted hover:text-ink",
  );
}

interface ToggleProps {
  label: string;
  icon: LucideIcon;
  on: boolean;
  onChange: (on: boolean) => void;
}

/** A filter that is on or off. In a narrow container it shows only its icon. */
export function ToggleChip({ label, icon: Icon, on, onChange }: ToggleProps) {
  return (
    <button
      type="button"
      title={label}
      aria-pressed={on}
      onClick={() => onChange(!on)}
      className={cx(chip(on), "inline-flex items-center gap-1.5 px-2.5")}
    >
      <Icon aria-hidden size={13} />
      <span className="@max-md:sr-only">{label}</span>
    </button>
  );
}

interface SelectProps {
  label: string;
  value: string;
  /** The empty value filters nothing. */
  options: { value: string; label: string }[];
  onChange: (value: string) => void;
  /** The class that limits its width. */
  width?: string;
}

/** A filter with a few settings. */
export function SelectChip({ label, value, options, onChange, width = "max-w-40" }: SelectProps) {
  return (
    <span className="relative">
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        className={cx(chip(value !== ""), width, "appearance-none truncate pr-6 pl-2.5")}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
        {/* Without this, a filter whose choice has gone would claim to show everything. */}
        {!options.some((option) => option.value === value) && <option value={value}>{value}</option>}
      </select>
      <ChevronDown aria-hidden size={13} className="pointer-events-none absolute top-2 right-2 text-muted" />
    </span>
  );
}
