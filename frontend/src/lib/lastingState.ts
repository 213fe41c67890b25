import { useSyncExternalStore } from "react";

/** Makes a useState whose value survives a visit to another screen. With `set`, another screen can change it. */
export function lastingState<T>(initial: T) {
  let value = initial;
  const listeners = new Set<() => void>();

  function subscribe(listener: () => void) {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }

  function set(next: T) {
    value = next;
    for (const listener of listeners) listener();
  }

  const useLasting = () => [useSyncExternalStore(subscribe, () => value), set] as const;
  return Object.assign(useLasting, { set });
}
