import type { TrafficFilter } from "../../api/traffic";
import { useNavigate } from "../../app/navigation";
import { lastingState } from "../../lib/lastingState";

export const everything: TrafficFilter = { session: "", model: "", kind: "", failed: false, search: "", through: 0 };
export const useFilter = lastingState(everything);

/** Goes to one session's traffic, with no other filter left to hide part of it. */
export function useSeeTraffic(session: string): () => void {
  const navigate = useNavigate();
  return () => {
    useFilter.set({ ...everything, session });
    navigate({ screen: "traffic" });
  };
}
