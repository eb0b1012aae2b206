import type { DeskOpening } from '@handback/contracts';
import { memberOf, textOf } from '@handback/language';
import { scrub } from '../memory/masking';
import { scopeOf } from '../memory/scope';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import type { Destination } from './routing';
import type { Task } from './task';

const CONTACT_VARIABLES = {
  name: 'name',
  firstName: 'first_name',
  lastName: 'last_name',
  email: 'email',
  phone: 'phone',
  customerId: 'customer_id',
};

/** What the caller vouched for, or else what the agent has learnt. */
function contactOf(turn: Turn, frame: Frame): DeskOpening['contact'] {
  const { session } = turn;
  const scope = scopeOf(turn, frame, { masked: true });
  const card = Object.entries(CONTACT_VARIABLES).map(([key, variable]) => [
    key,
    textOf(memberOf(session.caller, key) ?? memberOf(session.caller, variable) ?? scope.read([variable])),
  ]);
  return scrub(session, Object.fromEntries(card.filter(([, value]) => value)) as DeskOpening['contact']);
}

/** What a desk is given with the conversation. */
export function openingOf(
  turn: Turn,
  frame: Frame,
  { id: taskId, reason, priority, queue, tags = [], context, pauses, decisions = [] }: Task,
  { postAgent, metadata, ...desk }: NonNullable<Destination['desk']>,
  transferId: string,
): Omit<DeskOpening, 'history' | 'version'> {
  const { id, projectId, caller, locale, timeZone, channel, createdAt } = turn.session;
  const facts = Object.entries(context).map(([name, value]) => `${name}: ${textOf(value)}`);
  return {
    type: 'open',
    projectId,
    sessionId: id,
    transferId,
    taskId,
    ...desk,
    agent: frame.agent,
    reason,
    priority,
    queue,
    tags,
    metadata: { ...metadata, reason, priority },
    contact: contactOf(turn, frame),
    userId: textOf(caller?.['userId']) || undefined,
    locale,
    timeZone,
    channel,
    startedAt: new Date(createdAt).toISOString(),
    context,
    decisions: pauses ? decisions : undefined,
    note: [`${reason} (${priority} priority)`, ...facts].join('\n'),
  };
}
