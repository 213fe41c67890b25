import { lastingState } from "../../lib/lastingState";

export const useOpenChat = lastingState<string | undefined>(undefined);

/** Chooses what the Agent screen shows, from any screen: a chat, or without an id a new one. */
export function openChat(id?: string): void {
  useOpenChat.set(id);
}
