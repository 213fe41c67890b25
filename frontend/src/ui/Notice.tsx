import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { cx } from "../lib/cx";
import { Button } from "./Button";

const tones = {
  info: { Icon: Info, box: "bg-sunken", mark: "text-muted" },
  success: { Icon: CircleCheck, box: "bg-accent-soft", mark: "text-accent" },
  warning: { Icon: TriangleAlert, box: "bg-warning-soft", mark: "text-warning" },
  danger: { Icon: CircleAlert, box: "bg-danger-soft", mark: "text-danger" },
};

interface Props {
  tone: keyof typeof tones;
  children: ReactNode;
  /** The button that fixes it. */
  action?: ReactNode;
  /** Goes beneath the sentence and the button, at full width. */
  detail?: ReactNode;
}

/** One plain sentence about the state of things. */
export function Notice({ tone, children, action, detail }: Props) {
  const { Icon, box, mark } = tones[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={cx("flex flex-wrap items-center justify-end gap-x-3 gap-y-2 rounded-lg px-3 py-2", box)}
    >
      <div className="flex min-w-0 flex-1 basis-72 gap-2.5">
        <Icon aria-hidden size={15} className={cx("mt-0.5 shrink-0", mark)} />
        <div className="min-w-0 wrap-anywhere">{children}</div>
      </div>
      {action && <div className="flex gap-2">{action}</div>}
      {detail && <div className="w-full pl-6.25 text-xs wrap-anywhere">{detail}</div>}
    </div>
  );
}

/** Shows a failure, if there is one. */
export function ErrorNotice({ error, onRetry }: { error: Error | null; onRetry?: () => void }) {
  if (!error) return null;
  const retry = onRetry && (
    <Button size="small" onClick={() => onRetry()}>
      Try again
    </Button>
  );
  return (
    <Notice tone="danger" action={retry}>
      {error.message}
    </Notice>
  );
}
