import { useState } from "react";
import { useAccounts } from "../../api/accounts";
import { useStartChat } from "../../api/chats";
import type { ChatMessage, ModelRef } from "../../api/types";
import { useNavigate } from "../../app/navigation";
import { parseBudget } from "../../lib/money";
import { Button } from "../../ui/Button";
import { TextField } from "../../ui/Field";
import { Notice } from "../../ui/Notice";
import { useDraft } from "../launch/DraftProvider";
import { withModel } from "../launch/draft";
import { FolderField } from "../launch/FolderField";
import { MainModelField } from "../launch/MainModelField";
import { PrivacyBadges } from "../launch/PrivacyBadges";
import { ProblemNotice } from "../launch/ProblemNotice";
import { useFolder } from "../launch/useFolder";
import { ModelPicker } from "../models/ModelPicker";
import { Composer } from "./Composer";
import { MemoryDialog } from "./MemoryDialog";
import { openChat } from "./openChat";

/** Starts a chat. It shares its folder, model, budget and privacy with the Launch form. */
export function NewChat() {
  const [draft, setDraft] = useDraft();
  const { dir, browse } = useFolder();
  const navigate = useNavigate();
  const start = useStartChat();
  const [picking, setPicking] = useState(false);
  const [remembering, setRemembering] = useState(false);
  const [budgetError, setBudgetError] = useState<string>();
  const hasNoAccount = useAccounts().data?.length === 0;
  const { main, privacy } = draft.routing;

  function setModel(model: ModelRef) {
    setDraft(withModel(draft, model));
    start.reset();
  }

  async function send(message: ChatMessage) {
    const budget = parseBudget(draft.budget);
    setBudgetError(budget.error);
    if (budget.error !== undefined) throw new Error(budget.error);
    const routing = { main, privacy, roles: {}, fallbacks: [] };
    const request = { dir, routing, budgetNanos: budget.value, options: draft.options };
    openChat(await start.mutateAsync({ request, message }));
  }

  const connect = (
    <Button size="small" onClick={() => navigate({ screen: "launch" })}>
      Connect one
    </Button>
  );
  return (
    <div className="flex min-h-0 flex-1 overflow-y-auto">
      <div className="m-auto flex w-full max-w-2xl flex-col gap-4 p-6">
        <div>
          <h2 className="text-xl font-semibold tracking-tight">What shall we work on?</h2>
          <p className="mt-0.5 text-muted">
            The built-in agent needs no terminal and fits small models. It shows you each edit and command first.
          </p>
        </div>
        {hasNoAccount && (
          <Notice tone="info" action={connect}>
            The agent needs a provider or a local server.
          </Notice>
        )}
        <FolderField placeholder="The project to work in" />
        <div className="grid grid-cols-[minmax(0,1fr)_7.5rem] gap-4">
          <MainModelField value={main} onChange={setModel} />
          <TextField
            label="Budget"
            unit="$"
            placeholder="No limit"
            hint="For the whole chat."
            error={budgetError}
            value={draft.budget}
            onChange={(budget) => setDraft({ ...draft, budget, budgetFrom: "typing" })}
          />
        </div>
        <div className="flex gap-1.5 empty:hidden">
          <PrivacyBadges privacy={privacy} />
        </div>
        {start.error && (
          <ProblemNotice
            problem={start.error.problem}
            otherwise={
              start.error.problem.code === "no_folder"
                ? ["Choose a folder", browse]
                : ["Choose a model", () => setPicking(true)]
            }
            onEdited={start.reset}
          />
        )}
        <Composer
          draftKey="new"
          dir={dir}
          autoFocus={dir !== ""}
          sending={start.isPending}
          onSend={send}
          onOpenMemory={() => setRemembering(true)}
        />
      </div>
      {remembering && <MemoryDialog dir={dir} onClose={() => setRemembering(false)} />}
      {picking && <ModelPicker title="Model" current={main} onPick={setModel} onClose={() => setPicking(false)} />}
    </div>
  );
}
