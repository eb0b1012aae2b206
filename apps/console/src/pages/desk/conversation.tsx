import type { HumanTask, TransferRecord } from '@handback/client';
import { useState, type ReactNode } from 'react';
import { Composer } from '../../conversation/composer';
import { Transcript } from '../../conversation/transcript';
import { useHeard } from '../../conversation/use-heard';
import { useAction, useLive } from '../../shell/live';
import { useWorkspace } from '../../shell/workspace';
import { Decision } from '../../ui/decision';
import { useDraft } from '../../ui/draft';
import { Badge, Facts, Section, Values } from '../../ui/facts';
import { moment, words } from '../../ui/format';
import { Field, Form } from '../../ui/forms';
import { Empty, Failure, Loaded } from '../../ui/states';

interface Props {
  transfer: TransferRecord;
  /** Told the transfer as an action left it. */
  onChange(transfer: TransferRecord): void;
}

function Reply({ transfer: { id: transferId, sessionId, ...transfer } }: Pick<Props, 'transfer'>): ReactNode {
  const { project, person: name } = useWorkspace();
  const { busy, error, run } = useAction();
  const session = project.session(sessionId);
  // The colleague whom this person means to relieve. It lapses when the conversation changes hands.
  const [relieved, setRelieved] = useState<string>();
  if (relieved && relieved !== transfer.person) setRelieved(undefined);
  if (transfer.endedAt)
    return <p className="notice">This chat has ended: {words(transfer.end ?? 'finished')}.</p>;
  if (!transfer.builtIn) return <p className="notice">This chat is handled at {transfer.connection}.</p>;
  if (transfer.status !== 'active')
    return (
      <>
        <Failure error={error} />
        <div className="composer">
          <button
            className="primary whole"
            disabled={busy}
            onClick={() => void run(() => session.take({ name, transferId }))}
          >
            Take this conversation
          </button>
        </div>
      </>
    );
  const isAnothers = (transfer.person ?? name) !== name;
  if (isAnothers && !relieved)
    return (
      <p className="notice">
        {transfer.person} has this conversation.{' '}
        <button onClick={() => setRelieved(transfer.person)}>Take over</button>
      </p>
    );
  return (
    <>
      {isAnothers && <p className="notice info">Your reply takes it over from {transfer.person}.</p>}
      <Composer
        id={`${sessionId}/${transferId}`}
        label="Reply to the customer"
        send={(text, idempotencyKey) => session.reply({ name, text, transferId }, { idempotencyKey })}
      />
    </>
  );
}

function Finish({ transfer, task, onChange }: Props & { task: HumanTask }): ReactNode {
  const { project, person: name } = useWorkspace();
  const { busy, error, run } = useAction();
  const finish = async (decision?: string): Promise<void> => {
    const request = { name, transferId: transfer.id, decision, apply: decision !== undefined };
    onChange((await project.session(transfer.sessionId).disconnect(request)).data);
  };
  return (
    <Section title="Finish">
      <Form className="stack" onValues={({ decision }) => run(() => finish(decision))}>
        {task.paused && <Decision named={task.decisions} />}
        {task.paused && <p className="muted">With no decision, the task stays in the inbox.</p>}
        <Failure error={error} />
        <button disabled={busy}>
          {transfer.postAgent === 'return' ? `Hand back to ${transfer.agentName}` : 'End the conversation'}
        </button>
      </Form>
    </Section>
  );
}

function WrapUp({ transfer: { id: transferId, sessionId, wrapUp }, onChange }: Props): ReactNode {
  const session = useWorkspace().project.session(sessionId);
  const { busy, error, run } = useAction();
  const code = useDraft(`${sessionId}/${transferId}/code`, wrapUp?.code);
  const notes = useDraft(`${sessionId}/${transferId}/notes`, wrapUp?.notes);
  return (
    <Section title="Wrap-up">
      <Form
        className="stack"
        onValues={(values) =>
          run(async () => onChange((await session.wrapUp({ ...values, transferId })).data))
        }
      >
        <Field label="Outcome code">
          <input name="code" maxLength={200} {...code.field} autoFocus={!wrapUp} />
        </Field>
        <Field label="Notes">
          <textarea name="notes" rows={3} maxLength={4000} {...notes.field} />
        </Field>
        <Failure error={error} />
        <button className="primary" disabled={busy}>
          Save wrap-up
        </button>
        {wrapUp && (
          <p role="status" className="notice good">
            The wrap-up is saved.
          </p>
        )}
      </Form>
    </Section>
  );
}

export function Conversation({ sessionId }: { sessionId: string }): ReactNode {
  const { project, person, link } = useWorkspace();
  const heard = useHeard(sessionId);
  const live = useLive(['escalation', sessionId], () => project.session(sessionId).escalation());
  // Kept, so that the wrap-up stays in reach if the session escalates again at once.
  const [finished, setFinished] = useState<TransferRecord>();
  return (
    <Loaded live={live}>
      {({ data: task }) => {
        const latest = task.transfer;
        const transfer = finished && !finished.wrapUp && finished.id !== latest?.id ? finished : latest;
        if (!transfer) return <Empty title="This session is not at the desk" />;
        const isMine =
          transfer.status === 'active' && transfer.builtIn && (transfer.person ?? person) === person;
        return (
          <>
            <header className="bar">
              <h2>{transfer.reason}</h2>
              <Badge of={transfer.priority} />
              <Badge of={transfer.status} />
            </header>
            <div className="case" key={transfer.id}>
              <section className="chat">
                <Transcript heard={heard} side="staff" />
                <Reply transfer={transfer} />
              </section>
              <aside className="scroll">
                <Section title="Context">
                  <Values of={transfer.context} none="The agent passed no values." />
                </Section>
                {isMine && <Finish transfer={transfer} task={task} onChange={setFinished} />}
                {transfer.endedAt && transfer.joinedAt && (
                  <WrapUp transfer={transfer} onChange={setFinished} />
                )}
                <Section title="Transfer">
                  <Facts
                    of={[
                      ['Queue', transfer.queue],
                      ['From', transfer.agentName],
                      ['Skills', transfer.skills.join(', ')],
                      ['Queued', moment(transfer.createdAt)],
                      ['Taken by', transfer.person],
                      ['Score', transfer.survey?.score && `${transfer.survey.score} of 5`],
                      ['Comment', transfer.survey?.comment],
                      ['Task', <a href={link('inbox', transfer.taskId)}>In the inbox</a>],
                      ['Session', <a href={link('sessions', sessionId)}>Transcript and timeline</a>],
                    ]}
                  />
                </Section>
              </aside>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
