import type { Thread } from '@handback/client';
import type { ReactNode } from 'react';
import { useLive } from '../shell/live';
import { useWorkspace } from '../shell/workspace';
import { Badge, Values } from '../ui/facts';
import { Loaded } from '../ui/states';
import { AgentGraph } from './graph';
import { Timeline } from './timeline';
import type { Inspection } from './use-inspection';

const isWithDesk = (task: Inspection['task']): boolean =>
  Boolean(task?.transfer && task.transfer.status !== 'ended');

function placesOf({ session, task }: Partial<Inspection>): Map<string, string> {
  const places = new Map(session?.threads.map(({ agent, status }): [string, string] => [agent, status]));
  if (!task || (task.closedAt && !isWithDesk(task))) return places;
  const holder = isWithDesk(task) ? `desk:${task.transfer?.connection ?? 'built-in desk'}` : 'inbox:';
  return places.set(task.agentName, 'waiting').set(holder, 'active');
}

const Stack = ({ threads }: { threads: Thread[] }): ReactNode => (
  <section className="threads" aria-label="Stack">
    <header>
      <h3>Stack and variables</h3>
    </header>
    <ol className="scroll" tabIndex={0}>
      {!threads.length && <li className="muted">Waiting parents and the active child show here.</li>}
      {threads.map(({ agent, status, values }, place) => (
        <li key={place} className={`thread ${status}`}>
          <div className="line">
            <b className="clip">{agent}</b> <Badge of={status} />
          </div>
          <Values of={values} none="No variables" />
        </li>
      ))}
    </ol>
  </section>
);

/** Where the conversation is, and how it got there. */
export function Inspector({ inspection = {} }: { inspection?: Partial<Inspection> }): ReactNode {
  const { project, may } = useWorkspace();
  const { session, events = [] } = inspection;
  const version = session?.version;
  const graph = useLive(may('project:read') && ['graph', version], () => project.graph({ version }), {
    refreshInterval: version ? 0 : 5000,
    keepPreviousData: true,
  });
  return (
    <div className="inspector">
      {may('project:read') && (
        <Loaded live={graph}>
          {(data) => <AgentGraph graph={data.graph} places={placesOf(inspection)} />}
        </Loaded>
      )}
      <div className="panes">
        <Stack threads={session?.threads ?? []} />
        <Timeline events={events} messages={session?.messages ?? []} />
      </div>
    </div>
  );
}

/** Says who has the conversation, and leads there. */
export function Held({ task }: { task?: Inspection['task'] }): ReactNode {
  const { link } = useWorkspace();
  if (!task || (task.closedAt && !isWithDesk(task))) return null;
  const [text, title, href] = isWithDesk(task)
    ? [
        task.transfer?.person ? `${task.transfer.person} has the conversation.` : 'Waiting for a person.',
        'Open at the live desk',
        link('desk', task.sessionId),
      ]
    : ['Waiting for a reviewer.', 'Open in the inbox', link('inbox', task.id)];
  return (
    <p className="notice warn">
      {text} {href && <a href={href}>{title}</a>}
    </p>
  );
}
