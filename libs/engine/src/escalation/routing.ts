import type { EscalationSettings, Priority, Staffing } from '@handback/contracts';
import { holds, type DeskRoute, type Escalation, type Values } from '@handback/language';
import { render } from '../lines/lines';
import { scrub } from '../memory/masking';
import { readVariable, scopeOf } from '../memory/scope';
import type { Frame } from '../session';
import type { Turn } from '../turn';

const MAX_QUEUE_LENGTH = 200;

/** A route with its templates and defaults filled in. */
export interface Destination {
  queue: string;
  /** Absent: the task goes to the inbox alone. */
  desk?: {
    connection?: string;
    skills: string[];
    queuePriority: number;
    postAgent: 'return' | 'end';
    metadata: Values;
    options: Values;
  };
}

function firstMatch(
  turn: Turn,
  frame: Frame,
  routes: DeskRoute[],
  priority: Priority,
): DeskRoute | undefined {
  const system = { ...(readVariable(turn, frame, 'system') as Values), triggerPriority: priority };
  const scope = scopeOf(turn, frame, { utterance: turn.utterance, locals: { system } });
  for (const route of routes) {
    const matches = !route.when || holds(route.when, scope);
    if (route.id)
      turn.trace(frame, 'escalation_routing_check', {
        entryId: route.id,
        outcome: matches ? 'match' : 'skip',
      });
    if (matches) return route;
  }
  turn.trace(frame, 'escalation_routing_no_match');
  return undefined;
}

const usualDesk = (settings: EscalationSettings): NonNullable<Destination['desk']> => ({
  connection: settings.connection,
  skills: [],
  queuePriority: settings.priority,
  postAgent: settings.post_agent ?? 'end',
  metadata: {},
  options: {},
});

export function destinationOf(
  turn: Turn,
  frame: Frame,
  { routes, pauses }: Escalation,
  priority: Priority,
): Destination {
  const settings = turn.program.settings.escalation;
  const usual = usualDesk(settings);
  const route = routes && firstMatch(turn, frame, routes, priority);
  if (!route)
    return { queue: settings.queue, desk: !routes && !pauses && usual.connection ? usual : undefined };

  const filled = (template?: DeskRoute['queue']): string =>
    template ? scrub(turn.session, render(turn, frame, template)).trim() : '';
  const queue = filled(route.queue).slice(0, MAX_QUEUE_LENGTH).trim() || settings.queue;
  const connection = route.connection?.text ?? usual.connection;
  if (!connection) return { queue };
  const metadata = route.metadata.map(([key, template]) => [key, filled(template)]);
  return {
    queue,
    desk: {
      connection,
      skills: route.skills,
      queuePriority: route.priority ?? usual.queuePriority,
      postAgent: route.postAgent ?? usual.postAgent,
      metadata: Object.fromEntries(metadata.filter(([, value]) => value)) as Values,
      options: route.options,
    },
  };
}

/** Where a customer who asks for a person goes. With no connection named, that is the built-in desk. */
export function requestedDestination(settings: EscalationSettings): Destination {
  const usual = usualDesk(settings);
  const { connection = usual.connection, queue, skills = [], post_agent } = settings.on_request ?? {};
  return {
    queue: queue ?? settings.queue,
    desk: { ...usual, connection, skills, postAgent: post_agent ?? usual.postAgent },
  };
}

export const staffingOf = (settings: EscalationSettings, queue: string): Staffing => ({
  ...settings,
  ...(Object.hasOwn(settings.queues, queue) && settings.queues[queue]),
});
