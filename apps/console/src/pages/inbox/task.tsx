import type { HumanTask } from '@handback/client';
import type { ReactNode } from 'react';
import { Transcript } from '../../conversation/transcript';
import { useHeard } from '../../conversation/use-heard';
import { useLive } from '../../shell/live';
import { useWorkspace } from '../../shell/workspace';
import { Countdown } from '../../ui/clocks';
import { Badge, Facts, Section, Values } from '../../ui/facts';
import { moment, words } from '../../ui/format';
import { Empty, Loaded } from '../../ui/states';
import { TaskActions } from './actions';

function Said({ sessionId }: { sessionId: string }): ReactNode {
  return <Transcript heard={useHeard(sessionId)} side="staff" />;
}

/** All of the conversation that a key without `session:read` may see. */
function SaidWhileWaiting({ customerMessages }: HumanTask): ReactNode {
  if (!customerMessages.length) return <Empty title="The customer has written nothing while waiting" />;
  const messages = customerMessages.map((said, place) => ({
    ...said,
    id: String(place),
    role: 'user' as const,
  }));
  return <Transcript heard={{ messages, draft: '', ended: false }} side="staff" />;
}

function About({ task }: { task: HumanTask }): ReactNode {
  const { link } = useWorkspace();
  const [session, desk] = [link('sessions', task.sessionId), link('desk', task.sessionId)];
  const { ticket } = task;
  return (
    <Facts
      of={[
        ['Queue', task.queue],
        ['From', task.agentName],
        ['Created', moment(task.createdAt)],
        ['Due', moment(task.dueAt)],
        ['Missed', task.sla.missed.map(words).join(', ')],
        ['Level', task.level || undefined],
        ['Claimed by', task.claimedBy],
        ['Assigned to', [task.assignedTo, task.assignedToTeam].filter(Boolean).join(', ')],
        ['Tags', task.tags.join(', ')],
        ['Ticket', [ticket?.id, ticket?.url].filter(Boolean).join(' ')],
        ['Live chat', task.closedAt && task.transferId && desk && <a href={desk}>At the live desk</a>],
        ['Session', session && <a href={session}>Transcript and timeline</a>],
      ]}
    />
  );
}

const Outcome = ({
  task: { resolution, outcome, cancelReason, closedAt },
}: {
  task: HumanTask;
}): ReactNode => (
  <Section title="Outcome">
    <Facts
      of={[
        ['Ended', [outcome, closedAt && moment(closedAt)].filter(Boolean).join(', ')],
        ['Decision', resolution?.decision],
        ['By', resolution?.respondedBy],
        ['Notes', resolution?.notes],
        ['Reason', cancelReason],
      ]}
    />
  </Section>
);

export function Task({ id }: { id: string }): ReactNode {
  const { project, may } = useWorkspace();
  const live = useLive(['task', id], () => project.task(id).get());
  return (
    <Loaded live={live}>
      {({ data: task }) => (
        <>
          <header className="bar">
            <h2>{task.reason}</h2>
            <Badge of={task.priority} />
            <Badge of={task.status} />
            <span className="end">{!task.closedAt && <Countdown task={task} />}</span>
          </header>
          <div className="case">
            <section className="chat">
              {may('session:read') ? <Said sessionId={task.sessionId} /> : <SaidWhileWaiting {...task} />}
            </section>
            <aside className="scroll">
              <Section title="Context">
                <Values of={task.context} none="The agent passed no values." />
              </Section>
              <TaskActions task={task} />
              {task.closedAt && <Outcome task={task} />}
              <Section title="Task">
                <About task={task} />
              </Section>
            </aside>
          </div>
        </>
      )}
    </Loaded>
  );
}
