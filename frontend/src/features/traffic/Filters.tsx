import { CircleAlert } from "lucide-react";
import type { TrafficFilter, TrafficOverview } from "../../api/traffic";
import { SelectChip, ToggleChip } from "../../ui/Chip";
import { SearchInput } from "../../ui/Field";
import { fullTime, kindNames, sessionName } from "./describe";

interface Props {
  filter: TrafficFilter;
  overview?: TrafficOverview;
  onChange: (filter: TrafficFilter) => void;
}

export function Filters({ filter, overview, onChange }: Props) {
  const sessions = overview?.sessions ?? [];
  const choices = [
    {
      field: "session",
      label: "Session",
      width: "max-w-28",
      options: sessions.map(({ id, startedAt }) => ({
        value: id,
        label: `${sessionName(id, sessions)} · ${fullTime(startedAt)}`,
      })),
    },
    {
      field: "model",
      label: "Model",
      width: "max-w-26",
      options: (overview?.models ?? []).map((value) => ({ value, label: value })),
    },
    {
      field: "kind",
      label: "Kind",
      width: "max-w-24",
      options: Object.entries(kindNames).map(([value, label]) => ({ value, label })),
    },
  ] as const;
  return (
    <search className="flex flex-wrap items-center gap-1.5">
      <SearchInput
        aria-label="Search traffic"
        placeholder="Search prompts and replies"
        maxLength={160}
        value={filter.search}
        onChange={(search) => onChange({ ...filter, search })}
        className="basis-48 @max-md:basis-full"
      />
      {choices.map(({ field, options, ...chip }) => (
        <SelectChip
          key={field}
          {...chip}
          value={filter[field]}
          options={[{ value: "", label: `All ${field}s` }, ...options]}
          onChange={(value) => onChange({ ...filter, [field]: value })}
        />
      ))}
      <ToggleChip
        label="Failed"
        icon={CircleAlert}
        on={filter.failed}
        onChange={(failed) => onChange({ ...filter, failed })}
      />
    </search>
  );
}
