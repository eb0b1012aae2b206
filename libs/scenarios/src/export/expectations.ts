import type { SessionState } from '@handback/contracts';
import { areEqual, memberOf, type Values } from '@handback/language';
import type { TurnRecord } from '@handback/runtime';
import type { Written } from './answers';

/** Ids and times of day, which differ on each run. */
const UNSTEADY = /\d{4}-\d\d-\d\dT\d\d:|\b\d{13}\b|[\da-f]{8}-[\da-f]{4}-/;

const steady = (values: Values): Values =>
  Object.fromEntries(
    Object.entries(values).filter(
      ([name, value]) => !name.includes('.') && !UNSTEADY.test(JSON.stringify(value)),
    ),
  );

const unlessEmpty = (entries: [string, unknown][]): Written | undefined =>
  entries.length ? Object.fromEntries(entries) : undefined;

/** What these turns said and called, and what they changed of the state `before` them. */
export function expectationsOf(records: TurnRecord[], before?: SessionState): Written {
  const replies = records.flatMap(({ said }) => said.filter(({ role }) => role === 'assistant'));
  const calls = records
    .flatMap(({ traced }) => traced)
    .filter(({ type, data }) => type === 'tool_call' && data['attempts']);
  const { agent, status, values } = (records.at(-1) as TurnRecord).state;
  const known = agent === before?.agent ? (before.values as Values) : {};
  return {
    called: unlessEmpty(calls.map(({ data }) => [String(data['toolName']), steady(data['input'] as Values)])),
    reply: replies.length === 1 ? replies[0]?.content : replies.map(({ content }) => content),
    agent: agent === before?.agent ? undefined : agent,
    status: status === (before?.status ?? 'active') ? undefined : status,
    values: unlessEmpty(
      Object.entries(steady(values as Values)).filter(
        ([name, value]) => typeof value !== 'object' && !areEqual(value, memberOf(known, name)),
      ),
    ),
  };
}
