import { useEffect, useState } from "react";
import { plural } from "./counts";

const minute = 60_000;

/** "just now", "5 min ago", "3 hours ago", "2 days ago". */
function formatAge(then: number, now: number): string {
  const minutes = Math.floor((now - then) / minute);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  const hours = Math.floor(minutes / 60);
  return `${hours < 24 ? plural(hours, "hour") : plural(Math.floor(hours / 24), "day")} ago`;
}

/** "840 ms", "3.2 s", "2m 05s". */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}m ${String(seconds % 60).padStart(2, "0")}s`;
}

/** The time, to half a minute. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), minute / 2);
    return () => clearInterval(timer);
  }, []);
  return now;
}

/** How long ago something happened, kept current while it is on screen. */
export function useAge(then: number): string {
  return formatAge(then, useNow());
}
