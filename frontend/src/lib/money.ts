import type { Parsed } from "./parsed";

export const nanosPerDollar = 1e9;
const largestAmount = 1_000_000;

/** Making a format takes many times longer than using it, and tables use these for every cell. */
const formats: Intl.NumberFormat[] = [];

function dollars(amount: number, maximumFractionDigits: number): string {
  formats[maximumFractionDigits] ??= new Intl.NumberFormat("en-US", {
    minimumFractionDigits: 2,
    maximumFractionDigits,
  });
  return `$${formats[maximumFractionDigits].format(amount)}`;
}

/** Cents from a dollar up; below that, enough digits that no cost reads as zero. */
export function formatCost(nanos: number): string {
  const amount = nanos / nanosPerDollar;
  if (amount >= 1) return dollars(amount, 2);
  if (amount >= 0.01) return dollars(amount, 4);
  return dollars(amount, amount >= 0.00001 ? 6 : 9);
}

/** Every digit that the ledger holds. */
export function formatExactCost(nanos: number): string {
  return dollars(nanos / nanosPerDollar, 9);
}

/** A price in dollars per million tokens. */
export function formatPrice(perMillion: number): string {
  if (perMillion >= 1) return dollars(perMillion, 2);
  return dollars(perMillion, perMillion >= 0.001 ? 3 : 6);
}

/** Reads dollars as people write them: "$5", " 5.00 ", "5 USD", "2,50", "1,000.00". */
export function parseDollars(typed: string): Parsed<number> {
  let text = typed
    .normalize("NFKC")
    .trim()
    .replace(/^(us\$|\$|usd)\s*|\s*(\$|usd|dollars?)$/gi, "");
  // The comma marks thousands in some countries and decimals in others: a factor of 1,000 apart.
  if (/^[1-9]\d{0,2},\d{3}$/.test(text)) {
    return {
      error: `“${text}” can be read two ways. Write ${text.replace(",", "")} or ${Number(text.replace(",", "."))}.`,
    };
  }
  text = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text) ? text.replaceAll(",", "") : text.replace(",", ".");
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) return { error: "Enter US dollars, such as 5 or 2.50." };
  const value = Number(text);
  return value > largestAmount ? { error: "Enter at most $1,000,000." } : { value };
}

/** Reads a budget as nano-dollars. Zero stands for no limit, so only an empty field may give it. */
export function parseBudget(typed: string): Parsed<number> {
  if (typed.trim() === "") return { value: 0 };
  const amount = parseDollars(typed);
  if (amount.error !== undefined) return amount;
  const value = Math.round(amount.value * nanosPerDollar);
  return value > 0 ? { value } : { error: "Enter more than $0, or leave it empty for no limit." };
}

/** The text that parseBudget reads back as the same budget. */
export function budgetText(nanos: number): string {
  return nanos === 0 ? "" : formatExactCost(nanos).replace(/[$,]/g, "");
}
