import { useEffect, type ReactNode } from 'react';
import { Composer } from '../conversation/composer';
import { Held, Inspector } from '../conversation/inspector';
import { Transcript } from '../conversation/transcript';
import { useHeard } from '../conversation/use-heard';
import { useInspection } from '../conversation/use-inspection';
import { useAction } from '../shell/live';
import { save, useSaved } from '../shell/saved';
import { useWorkspace } from '../shell/workspace';
import { Badge } from '../ui/facts';
import { Empty, Failure } from '../ui/states';

const PROMPT = 'Write as the customer';

function useOpening(): {
  sessionId?: string;
  open(idempotencyKey?: string): Promise<string>;
  show(id?: string): void;
} {
  const { project } = useWorkspace();
  const name = `playground.${project.id}`;
  return {
    sessionId: useSaved(name),
    open: async (idempotencyKey) =>
      (await project.open({ caller: { channel: 'playground' } }, { idempotencyKey })).session.id,
    show: (id) => save(name, id),
  };
}

function Heading({ status }: { status?: string }): ReactNode {
  const { open, show } = useOpening();
  const { busy, error, run } = useAction();
  return (
    <>
      <header className="bar">
        <h1>Playground</h1>
        {status && <Badge of={status} />}
        <button className="end" disabled={busy} onClick={() => void run(async () => show(await open()))}>
          New conversation
        </button>
      </header>
      <Failure error={error} />
    </>
  );
}

function Conversation({ sessionId }: { sessionId: string }): ReactNode {
  const session = useWorkspace().project.session(sessionId);
  const { show } = useOpening();
  const heard = useHeard(sessionId);
  const { data, error } = useInspection(sessionId, heard.messages.length);
  const isErased = error !== undefined && 'code' in error && error.code === 'NOT_FOUND';
  useEffect(() => {
    if (isErased) show();
  });
  return (
    <div className="studio">
      <section className="chat">
        <Heading status={data?.session.status} />
        <Transcript heard={heard} side="customer" />
        <Held task={data?.task} />
        {heard.ended && <p className="notice">This conversation has ended.</p>}
        <Composer
          id={sessionId}
          label={PROMPT}
          send={(text, idempotencyKey) => session.say(text, { idempotencyKey })}
        />
      </section>
      <Inspector inspection={data} />
    </div>
  );
}

export function Playground(): ReactNode {
  const { project } = useWorkspace();
  const { sessionId, open, show } = useOpening();
  if (sessionId) return <Conversation key={sessionId} sessionId={sessionId} />;
  const start = async (text: string, idempotencyKey: string): Promise<void> => {
    const id = await open(`open-${idempotencyKey}`);
    await project.session(id).say(text, { idempotencyKey });
    show(id);
  };
  return (
    <div className="studio">
      <section className="chat">
        <Heading />
        <Empty title={`Talk to ${project.id}`}>
          Say what a customer would, and watch the conversation pass between agents and people.
        </Empty>
        <Composer id={project.id} label={PROMPT} send={start} />
      </section>
      <Inspector />
    </div>
  );
}
