import { Brain, Gift, HardDrive, Image, type LucideIcon, Star, Wrench } from "lucide-react";
import type { Catalog } from "../../api/types";
import { formatTokens } from "../../lib/counts";
import { formatPrice } from "../../lib/money";
import { SelectChip, ToggleChip } from "../../ui/Chip";
import { SearchInput } from "../../ui/Field";
import type { Filters, Toggle } from "./filters";
import type { View } from "./useModelRows";

const toggles: { toggle: Toggle; label: string; icon: LucideIcon }[] = [
  { toggle: "favourite", label: "Favourites", icon: Star },
  { toggle: "tools", label: "Tools", icon: Wrench },
  { toggle: "reasoning", label: "Reasoning", icon: Brain },
  { toggle: "vision", label: "Images", icon: Image },
  { toggle: "free", label: "Free", icon: Gift },
  { toggle: "local", label: "Local", icon: HardDrive },
];

const windows = [64_000, 128_000, 200_000, 400_000, 1_000_000].map((tokens) => ({
  value: String(tokens),
  label: `${formatTokens(tokens)} or more`,
}));

const prices = [0.25, 0.5, 1, 3, 5].map((price) => ({ value: String(price), label: `≤ ${formatPrice(price)} in` }));

interface Props {
  catalogs: Catalog[];
  view: View;
  onChange: (view: View) => void;
}

export function FilterBar({ catalogs, view, onChange }: Props) {
  const { query, filters } = view;
  const filter = (change: Partial<Filters>) => onChange({ ...view, filters: { ...filters, ...change } });
  const accounts = catalogs.map(({ account, accountName }) => ({ value: account, label: accountName }));
  return (
    <search className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-x-1.5 gap-y-2">
        <SearchInput
          aria-label="Search all models"
          placeholder="Search by name, maker or account"
          value={query}
          onChange={(query) => onChange({ ...view, query })}
          className="basis-60"
        />
        {(accounts.length > 1 || filters.account) && (
          <SelectChip
            label="Account"
            value={filters.account}
            options={[{ value: "", label: "All accounts" }, ...accounts]}
            onChange={(account) => filter({ account })}
          />
        )}
        <SelectChip
          label="Context window"
          value={filters.leastWindow}
          options={[{ value: "", label: "Any context" }, ...windows]}
          onChange={(leastWindow) => filter({ leastWindow })}
        />
        <SelectChip
          label="Input price per million tokens"
          value={filters.highestPrice}
          options={[{ value: "", label: "Any price" }, ...prices]}
          onChange={(highestPrice) => filter({ highestPrice })}
        />
      </div>
      <div className="flex flex-wrap gap-1.5">
        {toggles.map(({ toggle, ...chip }) => {
          const others = filters.toggles.filter((other) => other !== toggle);
          return (
            <ToggleChip
              key={toggle}
              {...chip}
              on={filters.toggles.includes(toggle)}
              onChange={(on) => filter({ toggles: on ? [...others, toggle] : others })}
            />
          );
        })}
      </div>
    </search>
  );
}
