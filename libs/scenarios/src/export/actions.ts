import type { DeskEvent } from '@handback/contracts';
import type { Input, TaskCommand } from '@handback/engine';
import type { Written } from './answers';

function deskAction(event: DeskEvent): Written | undefined {
  switch (event.type) {
    case 'accepted':
      return undefined;
    case 'refused':
      return { person: { unreachable: event.message } };
    case 'joined':
      return { person: { name: event.name, joins: true } };
    case 'said':
      return { person: { name: event.name, says: event.text } };
    case 'wrap_up':
      return { person: { wraps_up: { code: event.code } } };
    case 'survey':
      return { survey: { score: event.score } };
    case 'finished': {
      const { name, decision, fields, apply, reason } = event;
      const survey = event.survey && {
        question: event.survey.question,
        expires_after: event.survey.expiresAfter && `${event.survey.expiresAfter}ms`,
      };
      const verb = decision ? { decides: decision } : { disconnects: true };
      return { person: { name, ...verb, fields, apply, reason, survey } };
    }
  }
}

function reviewerAction(command: TaskCommand): Written {
  switch (command.type) {
    case 'claim':
      return { name: command.userId, claims: true };
    case 'assign':
      return { assigns: { to: command.assignedTo, team: command.assignedToTeam } };
    case 'cancel':
      return { cancels: true };
    case 'resolve': {
      const { respondedBy: name, decision, message, fields } = command.resolution;
      const via = command.source === 'inbox' ? 'inbox' : undefined;
      return { name, decides: decision, message, fields, via, apply: command.apply ? undefined : false };
    }
  }
}

/** The step that sends this input. There is none for what a runtime does by itself. */
export function actionOf(input: Exclude<Input, { type: 'message' }>): Written | undefined {
  if (input.type === 'desk') return deskAction(input.event);
  if (input.type === 'task') return { reviewer: reviewerAction(input.command) };
  return input.type === 'open' || input.type === 'reset' ? { session: input.type } : undefined;
}
