import type { AssignRequest, HumanTask } from '@handback/client';
import type { ReactNode } from 'react';
import { useAction } from '../../shell/live';
import { useWorkspace } from '../../shell/workspace';
import { Decision } from '../../ui/decision';
import { useDraft } from '../../ui/draft';
import { Section } from '../../ui/facts';
import { Field, Form } from '../../ui/forms';
import { Failure } from '../../ui/states';

export function TaskActions({ task }: { task: HumanTask }): ReactNode {
  const { project, person, may, link } = useWorkspace();
  const { busy, error, run } = useAction();
  const [message, notes] = [useDraft(`${task.id}/message`), useDraft(`${task.id}/notes`)];
  // A refusal stays on show when its cause was that someone else closed the task.
  if (task.closedAt) return <Failure error={error} />;

  const client = project.task(task.id);
  const claim = (): Promise<unknown> => client.claim({ userId: person });
  const holder = task.claimedBy ?? task.assignedTo;
  const isAnothers = Boolean(holder) && holder !== person;
  const takeOver = (): Promise<unknown> => client.assign({ assignedTo: person }).then(claim);
  const assign = async (to: AssignRequest): Promise<void> => {
    if (!to.assignedTo && !to.assignedToTeam) throw new Error('Name a person or a team.');
    await client.assign(to);
  };
  const desk = task.transferId && link('desk', task.sessionId);
  const mayAnswer = may('session:execute') && (may('task:write') || task.status !== 'pending');
  const answer = async ({
    decision = '',
    apply,
    ...written
  }: Record<string, string | undefined>): Promise<void> => {
    if (may('task:write') && task.claimedBy !== person) await claim();
    await client.resolve({ ...written, decision, respondedBy: person, apply: Boolean(apply) });
  };

  return (
    <>
      <Failure error={error} />
      {desk && (
        <p className="notice info">
          The customer expects a live chat. <a href={desk}>Open at the live desk</a>
        </p>
      )}
      {may('task:write') && (
        <Section title="Owner">
          <div className="line">
            <span>
              {holder === person
                ? 'You have this task'
                : holder
                  ? `${holder} has this task`
                  : task.assignedToTeam
                    ? `Anyone in ${task.assignedToTeam}`
                    : 'Nobody yet'}
            </span>
            {task.claimedBy !== person && (
              // Keyed, so that the focus on "Claim" does not pass to "Take over" when a colleague is quicker.
              <button
                key={String(isAnothers)}
                disabled={busy}
                onClick={() => void run(isAnothers ? takeOver : claim)}
              >
                {isAnothers ? 'Take over' : 'Claim'}
              </button>
            )}
          </div>
          <details>
            <summary>Assign</summary>
            <Form className="stack" onValues={(to) => run(() => assign(to))}>
              <Field label="To a person">
                <input name="assignedTo" maxLength={200} />
              </Field>
              <Field label="To a team">
                <input name="assignedToTeam" maxLength={200} />
              </Field>
              <button disabled={busy}>Assign</button>
            </Form>
          </details>
          <details>
            <summary>Cancel the task</summary>
            <Form className="stack" onValues={(why) => run(() => client.cancel(why))}>
              <Field label="Reason">
                <input name="reason" maxLength={200} />
              </Field>
              <button disabled={busy}>Cancel it and tell the customer</button>
            </Form>
          </details>
        </Section>
      )}
      {mayAnswer && (task.paused || !desk) && (
        <Section title="Answer">
          <Form className="stack" onValues={(values) => run(() => answer(values))}>
            <Decision named={task.decisions} required />
            <Field label="Message to the customer">
              <textarea
                name="message"
                rows={2}
                maxLength={16_000}
                placeholder="Left empty, they see the decision"
                {...message.field}
              />
            </Field>
            <Field label="Private notes">
              <textarea name="notes" rows={1} maxLength={4000} {...notes.field} />
            </Field>
            <label className="choice">
              <input name="apply" type="checkbox" defaultChecked /> Let the agent go on at once
            </label>
            <button className="primary" disabled={busy}>
              Send answer
            </button>
          </Form>
        </Section>
      )}
    </>
  );
}
