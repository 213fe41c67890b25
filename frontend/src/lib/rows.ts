/** How many rows a key moves by. */
export const rowSteps: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };

/** The keys for the ends, where no text field needs them. */
export const endSteps: Record<string, number> = { End: Number.POSITIVE_INFINITY, Home: Number.NEGATIVE_INFINITY };

/** The nearest index that a list of this length has. */
export function within(index: number, length: number): number {
  return Math.max(0, Math.min(index, length - 1));
}
