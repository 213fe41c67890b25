import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Machine } from "./machine";
import { root } from "./programs";

/** A saved copy of OpenRouter's list of models, if there is one. */
export const realCatalogue = [
  process.env.OPENROUTER_CATALOGUE ?? join(root, "../shared/data/openrouter-models.json"),
].find(existsSync);

/** Has the mock provider list each real model so many times. */
export function catalogueFlags(machine: Machine, copies: number): string[] {
  const real: { id: string }[] = JSON.parse(readFileSync(realCatalogue ?? "", "utf8")).data;
  // Batch variants are left out of the table unless they are renamed.
  const copy = (n: number) => real.map((model) => ({ ...model, id: `${model.id.replace(":batch", "-b")}-${n}` }));
  const file = join(machine.root, "models.json");
  writeFileSync(file, JSON.stringify({ data: Array.from({ length: copies }, (_, n) => copy(n)).flat() }));
  return ["-catalogue", file];
}
