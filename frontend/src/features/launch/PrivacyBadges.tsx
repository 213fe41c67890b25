import type { Privacy } from "../../api/types";
import { Badge } from "../../ui/Badge";
import { privacyChoices } from "./privacy";

export function PrivacyBadges({ privacy }: { privacy: Privacy }) {
  return privacyChoices
    .filter(({ name }) => privacy[name])
    .map(({ name, label }) => (
      <Badge key={name} tone="accent">
        {label}
      </Badge>
    ));
}
