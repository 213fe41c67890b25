import type { Parsed } from "./parsed";

export const formatCount: (count: number) => string = new Intl.NumberFormat("en-US").format;

/** "1 model", "421 models". */
export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "950", "131k", "1M". */
export function formatTokens(tokens: number): string {
  if (tokens < 1000) return String(tokens);
  if (tokens < 999_500) return `${Math.round(tokens / 1000)}k`;
  if (tokens < 999_950_000) return `${Number((tokens / 1e6).toFixed(1))}M`;
  return `${Number((tokens / 1e9).toFixed(1))}B`;
}

/** Reads a context window: "128000", "128,000", "128k", "1.5M tokens". */
export function parseTokens(typed: string): Parsed<number> {
  const text = typed.toLowerCase().replace(/\s|_|tokens/g, "");
  const [, digits, unit] = /^(\d+(?:\.\d+)?)([km])$/.exec(text) ?? [];
  let value = Number.NaN;
  if (digits) value = Math.round(Number(digits) * (unit === "k" ? 1e3 : 1e6));
  else if (/^(\d+|\d{1,3}([,.]\d{3})+)$/.test(text)) value = Number(text.replace(/[,.]/g, ""));
  return value >= 1000 && value <= 100e6 ? { value } : { error: "Enter 1k to 100M tokens, such as 128k or 131072." };
}
