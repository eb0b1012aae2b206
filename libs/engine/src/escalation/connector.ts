import { memberOf, needsConfirmation, textOf, type Value, type Values } from '@handback/language';
import type { Steps } from '../effect';
import { scrub } from '../memory/masking';
import { activeFrame } from '../session';
import { callTool } from '../tools/call';
import type { Turn } from '../turn';
import type { Task } from './task';

function ticketOf(result: Value): Task['ticket'] {
  const first = (...keys: string[]): string | undefined =>
    keys.map((key) => textOf(memberOf(result, key))).find(Boolean);
  const url = first('ticket_url', 'ticketUrl', 'url');
  // An inbox shows it as a link.
  return {
    id: first('ticket_id', 'ticketId', 'id'),
    url: url && /^https?:\/\//i.test(url) ? url : undefined,
  };
}

/** Runs `CONNECTOR_ACTION`, after the customer has had their reply. A failure is only traced. */
export function* runConnectorAction(turn: Turn, task: Task): Steps {
  task.connectorDue = undefined;
  const { session } = turn;
  const frame = session.stack.find(({ agent }) => agent === task.agent) ?? activeFrame(session);
  const { escalation, tools } = turn.agentOf(frame);
  const action = escalation?.connectorAction?.text ?? '';
  const tool = tools.get(action);
  const report = (data: Record<string, unknown>): void =>
    turn.trace(frame, 'escalation_connector_action', { action, ...data });
  if (!tool || needsConfirmation(tool)) return report({ success: false, error: 'TOOL_NOT_FOUND' });

  const { context, reason, priority, agent, id } = task;
  const facts: Values = {
    ...context,
    context,
    reason,
    priority,
    session_id: session.id,
    agent_name: agent,
    task_id: id,
  };
  const args = tool.parameters.flatMap(({ name: { text } }) =>
    Object.hasOwn(facts, text) ? [[text, { value: facts[text] }] as const] : [],
  );
  const outcome = yield* callTool(turn, frame, action, Object.fromEntries(args));
  if (outcome === 'held') return;
  if (outcome.ok) task.ticket = scrub(session, ticketOf(outcome.result));
  report(outcome.ok ? { success: true, ticket: task.ticket } : { success: false, error: outcome.error.code });
}
