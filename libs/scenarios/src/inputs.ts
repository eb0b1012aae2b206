import type { DeskEvent, Person, Reviewer, ScenarioStep } from '@handback/contracts';
import type { Input, TaskCommand } from '@handback/engine';

function eventOf({ name, ...person }: Person): DeskEvent {
  if (person.joins) return { type: 'joined', name };
  if (person.says) return { type: 'said', name, text: person.says };
  if (person.wraps_up) return { type: 'wrap_up', ...person.wraps_up };
  if (person.unreachable) return { type: 'refused', message: person.unreachable };
  const { decides: decision, fields, apply, reason } = person;
  const survey = person.survey && {
    question: person.survey.question,
    expiresAfter: person.survey.expires_after,
  };
  return { type: 'finished', name, decision, fields, apply, reason, survey };
}

function commandOf({ name = 'Reviewer', apply = true, via = 'api', ...reviewer }: Reviewer): TaskCommand {
  const { decides: decision, message, fields, assigns } = reviewer;
  if (decision)
    return {
      type: 'resolve',
      resolution: { decision, respondedBy: name, message, fields },
      apply,
      source: via,
    };
  if (assigns) return { type: 'assign', assignedTo: assigns.to, assignedToTeam: assigns.team };
  return reviewer.claims ? { type: 'claim', userId: name } : { type: 'cancel' };
}

/** What a step puts in the session's mailbox. A wait puts nothing there. */
export function inputOf(
  { customer, metadata, person, reviewer, session, survey, callback }: ScenarioStep,
  placeholders: Record<string, string> = {},
  ticket = '',
): Input | undefined {
  if (customer) {
    const text = typeof customer === 'string' ? customer : (placeholders[customer.placeholder] as string);
    return { type: 'message', text, metadata };
  }
  if (person) return { type: 'desk', event: eventOf(person) };
  if (survey) return { type: 'desk', event: { type: 'survey', ...survey }, direct: true };
  if (reviewer) return { type: 'task', command: commandOf(reviewer) };
  if (callback) return { type: 'remote_callback', ticket };
  return session && { type: session };
}
