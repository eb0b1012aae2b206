import {
  memberOf,
  needsConfirmation,
  textOf,
  type Program,
  type Value,
  type Values,
} from '@handback/language';
import type { Steps } from '../effect';
import { scrub } from '../memory/masking';
import { activeFrame, type Session } from '../session';
import { callTool } from '../tools/call';
import { Turn, type Host, type Traced } from '../turn';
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

/** What `CONNECTOR_ACTION` brings back to its session. */
export interface ConnectorResult {
  taskId: string;
  ticket?: Task['ticket'];
  error?: string;
  traced: Traced[];
}

/** Runs a task's `CONNECTOR_ACTION` on a copy of the session, so that the conversation does not wait for it. */
export function* runConnectorAction(
  program: Program,
  session: Session,
  { context, reason, priority, agent, id }: Task,
  host: Host,
): Steps<Omit<ConnectorResult, 'taskId'>> {
  const turn = new Turn(program, session, host);
  const frame = session.stack.find((each) => each.agent === agent) ?? activeFrame(session);
  const { escalation, tools } = turn.agentOf(frame);
  const tool = tools.get(escalation?.connectorAction?.text ?? '');
  if (!tool || needsConfirmation(tool)) return { error: 'TOOL_NOT_FOUND', traced: [] };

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
  const outcome = yield* callTool(turn, frame, tool.name.text, Object.fromEntries(args));
  const { traced } = turn;
  if (outcome === 'held') return scrub(session, { error: 'STOPPED_BY_RULE', traced });
  return scrub(
    session,
    outcome.ok ? { ticket: ticketOf(outcome.result), traced } : { error: outcome.error.code, traced },
  );
}

/** A failure is only traced. */
export function takeConnectorResult(turn: Turn, { taskId, ticket, error, traced }: ConnectorResult): void {
  const task = turn.session.tasks?.find(({ id }) => id === taskId);
  if (!task) return;
  task.ticket = ticket;
  const action = turn.program.agents.get(task.agent)?.escalation?.connectorAction?.text;
  const data = { action, success: !error, ticket, error };
  turn.traced.push(...traced, { type: 'escalation_connector_action', agent: task.agent, data });
}
