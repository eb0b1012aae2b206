import { useEffect, useState, type ReactNode } from 'react';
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

function Conversation({ onLeave }: { onLeave(): void }): ReactNode {
  const { project } = useWorkspace();
  const savedAs = `playground.${project.id}`;
  const sessionId = useSaved(savedAs);
  const heard = useHeard(sessionId);
  const inspection = useInspection(sessionId, heard.messages.length);
  const { busy, error, run } = useAction();

  const open = async (idempotencyKey?: string): Promise<string> =>
    (await project.open({ caller: { channel: 'playground' } }, { idempotencyKey })).session.id;
  const moveTo = (id?: string): void => {
    onLeave();
    save(savedAs, id);
  };
  const send = async (text: string, idempotencyKey: string): Promise<unknown> => {
    const id = sessionId ?? (await open(`open-${idempotencyKey}`));
    if (!sessionId) save(savedAs, id);
    return project.session(id).say(text, { idempotencyKey });
  };
  useEffect(() => {
    if (inspection.error && 'code' in inspection.error && inspection.error.code === 'NOT_FOUND') moveTo();
  });

  return (
    <div className="studio">
      <section className="chat">
        <header className="bar">
          <h1>Playground</h1>
          {inspection.data && <Badge of={inspection.data.session.status} />}
          <button className="end" disabled={busy} onClick={() => void run(async () => moveTo(await open()))}>
            New conversation
          </button>
        </header>
        <Failure error={error} />
        {sessionId ? (
          <Transcript heard={heard} side="customer" />
        ) : (
          <Empty title={`Talk to ${project.id}`}>
            Say what a customer would, and watch the conversation pass between agents and people.
          </Empty>
        )}
        <Held task={inspection.data?.task} />
        {heard.ended && <p className="notice">This conversation has ended.</p>}
        <Composer id={savedAs} label="Write as the customer" send={send} />
      </section>
      <Inspector inspection={inspection.data} />
    </div>
  );
}

/** Keyed by a count and not by the session, so that the first message does not disturb the page that sends it. */
export function Playground(): ReactNode {
  const [count, setCount] = useState(0);
  return <Conversation key={count} onLeave={() => setCount(count + 1)} />;
}
