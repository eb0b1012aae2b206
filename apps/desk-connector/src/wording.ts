import type { DeskMessage, DeskOpening, Json, TransferEnd } from '@handback/contracts';
import { textOf } from '@handback/language';
import { pieces, type Relayed } from '@handback/runtime';

const MAX_TRANSCRIPT = 40_000;

/** Further lines are indented, so that nobody can type a line that seems to be someone else's. */
export const labelled = (label: string, text: string): string =>
  `${label}: ${text.replace(/\r\n|[\n\r\u2028\u2029]/g, '\n  │ ')}`;

export const customerName = ({ contact: { name, firstName, lastName } }: DeskOpening): string | undefined =>
  name ?? ([firstName, lastName].filter(Boolean).join(' ') || undefined);

/** All that the person is given, apart from the history. */
export function summary(opening: DeskOpening): string {
  const { reason, priority, ...metadata } = opening.metadata;
  const facts: [string, Json | undefined][] = [
    ['Reason', opening.reason],
    ['Priority', opening.priority],
    ['Queue', opening.queue],
    ['Skills', opening.skills.join(', ')],
    ['Tags', opening.tags.join(', ')],
    ['Name', customerName(opening)],
    ['Email', opening.contact.email],
    ['Phone', opening.contact.phone],
    ['Customer id', opening.contact.customerId],
    ['User id', opening.userId],
    ...Object.entries({ ...opening.options, ...metadata }),
    ...Object.entries(opening.context).filter(([name, value]) => metadata[name] !== value),
    ['Agent', opening.agent],
    ['Channel', `${opening.channel}, ${opening.locale}, ${opening.timeZone}`],
    ['Session', `${opening.sessionId} of ${opening.projectId}, since ${opening.startedAt}`],
  ];
  return facts
    .flatMap(([label, value = '']) => (value === '' ? [] : labelled(label, textOf(value))))
    .join('\n');
}

const speaker = ({ role, name }: DeskMessage): string =>
  ({ user: 'Customer', assistant: 'Bot', human: name ?? 'Person' })[role];

/** The newest messages that fit, since each part of a long text is one more call to the desk. */
export function transcript(history: DeskMessage[]): string {
  const lines = history.map((message) => labelled(speaker(message), message.content));
  let room = MAX_TRANSCRIPT;
  const omitted = lines.findLastIndex(({ length }) => (room -= length) < 0) + 1;
  const title = `The conversation so far${omitted ? `, without its first ${omitted} messages` : ''}`;
  return lines.length ? [title, ...lines.slice(omitted)].join('\n') : '';
}

const ENDINGS: Record<TransferEnd, string> = {
  finished: 'It is finished.',
  refused: 'It could not be delivered.',
  closed_hours: 'The desk is closed.',
  pickup_timeout: 'Nobody picked it up in time.',
  silence_timeout: 'It was silent for too long.',
  task_closed: 'Its task was closed elsewhere.',
  session_closed: 'The conversation has ended.',
};

export const ending = (reason: TransferEnd): string =>
  `This transfer is over. ${ENDINGS[reason]} Replies here no longer reach the customer.`;

export const afterFinish = (text: string): string => labelled('The customer wrote as you finished', text);

/** A message as the escaped parts that a desk takes, each with an id that a retry can look for. */
export const partsOf = ({ id, text }: Relayed, limit: number, escape: (text: string) => string): Relayed[] =>
  pieces(text, limit, (part) => escape(part).length).map((part, index) => ({
    id: index ? `${id}-${index + 1}` : id,
    text: escape(part),
  }));
