import { memberOf, textOf, type Value } from '@handback/language';
import type { Steps } from '../effect';
import { activeFrame } from '../session';
import { callTool } from '../tools/call';
import type { Turn } from '../turn';
import type { Task } from './task';

const firstOf = (result: Value, ...keys: string[]): string | undefined =>
  keys.map((key) => textOf(memberOf(result, key))).find(Boolean);

/** Runs `CONNECTOR_ACTION`, after the customer has had their reply. A failure is only traced. */
export function* runConnectorAction(turn: Turn, task: Task): Steps {
  task.connectorDue = undefined;
  const frame = turn.session.stack.find(({ agent }) => agent === task.agent) ?? activeFrame(turn.session);
  const action = turn.agentOf(frame).escalation?.connectorAction?.text;
  if (!action) return;
  const { context, reason, priority, agent, id } = task;
  const given = {
    ...context,
    context,
    reason,
    priority,
    session_id: turn.session.id,
    agent_name: agent,
    task_id: id,
  };
  const args = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, { value }]));
  const outcome = yield* callTool(turn, frame, action, args);
  if (outcome === 'held') return;
  if (outcome.ok)
    task.ticket = {
      id: firstOf(outcome.result, 'ticket_id', 'ticketId', 'id'),
      url: firstOf(outcome.result, 'ticket_url', 'ticketUrl', 'url'),
    };
  const error = outcome.ok ? undefined : outcome.error.code;
  turn.trace(frame, 'escalation_connector_action', {
    action,
    success: outcome.ok,
    ticket: task.ticket,
    error,
  });
}
