import { useChats } from "../../api/chats";
import { ChatList } from "./ChatList";
import { ChatPane } from "./ChatPane";
import { NewChat } from "./NewChat";
import { useOpenChat } from "./openChat";

export function AgentScreen() {
  const [openId] = useOpenChat();
  const chat = useChats().data?.find(({ id }) => id === openId);
  return (
    <div className="flex h-full">
      <ChatList current={chat?.id} />
      <div className="@container flex min-w-0 flex-1 flex-col">
        {chat ? <ChatPane key={chat.id} summary={chat} /> : <NewChat />}
      </div>
    </div>
  );
}
