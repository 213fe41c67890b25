import { ChevronDown, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { cx } from "../lib/cx";

/** What ties a control to its label, hint and error. */
export interface ControlProps {
  id: string;
  "aria-describedby": string | undefined;
  "aria-invalid": true | undefined;
}

interface Labelled {
  label: string;
  hint?: ReactNode;
  error?: string;
}

export function Field({ label, hint, error, children }: Labelled & { children: (control: ControlProps) => ReactNode }) {
  const id = useId();
  const noteId = error || hint ? `${id}-note` : undefined;
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <label htmlFor={id} className="self-start text-xs font-medium">
        {label}
      </label>
      {children({ id, "aria-describedby": noteId, "aria-invalid": error ? true : undefined })}
      {noteId && (
        <div
          id={noteId}
          role={error ? "alert" : undefined}
          className={cx("text-xs", error ? "text-danger" : "text-muted")}
        >
          {error || hint}
        </div>
      )}
    </div>
  );
}

interface InputProps extends Omit<ComponentProps<"input">, "onChange"> {
  onChange: (value: string) => void;
  /** A fixed sign before the text, such as "$". */
  unit?: string;
}

export function Input({ onChange, unit, className, ...rest }: InputProps) {
  return (
    <div className="relative min-w-0 flex-1">
      {unit && (
        <span aria-hidden className="pointer-events-none absolute top-2 left-3 text-muted">
          {unit}
        </span>
      )}
      <input
        autoComplete="off"
        autoCapitalize="off"
        autoCorrect="off"
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        className={cx("control", unit && "pl-6 tabular-nums", className)}
        {...rest}
      />
    </div>
  );
}

/** A search box, which Escape empties. The class sizes it within its row. */
export function SearchInput({ className, ...input }: InputProps) {
  return (
    <div className={cx("relative flex min-w-0 flex-1 items-center", className)}>
      <Input
        role="searchbox"
        onKeyDown={({ key }) => key === "Escape" && input.onChange("")}
        className="pl-9"
        {...input}
      />
      <Search aria-hidden size={15} className="pointer-events-none absolute left-3 text-muted" />
    </div>
  );
}

/** A labelled input. Children, such as a button, sit beside it. */
export function TextField({ label, hint, error, children, ...input }: Labelled & InputProps) {
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => (
        <div className="flex gap-2">
          <Input {...control} {...input} />
          {children}
        </div>
      )}
    </Field>
  );
}

interface SelectProps extends Labelled {
  value: string;
  onChange: (value: string) => void;
  children: ReactNode;
}

export function SelectField({ value, onChange, children, ...field }: SelectProps) {
  return (
    <Field {...field}>
      {(control) => (
        <div className="relative">
          <select
            {...control}
            value={value}
            onChange={(event) => onChange(event.target.value)}
            className="control appearance-none pr-8"
          >
            {children}
          </select>
          <ChevronDown aria-hidden size={15} className="pointer-events-none absolute top-2.5 right-3 text-muted" />
        </div>
      )}
    </Field>
  );
}
