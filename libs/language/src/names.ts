const IDENTITY = new Set(['user_id', 'session_id', 'tenant_id', 'project_id']);

const UNSAFE_SEGMENTS = new Set(['__proto__', 'prototype', 'constructor', '_secret', '_secrets']);

const RUNTIME_ROOTS = new Set([
  'session',
  'system',
  'env',
  'config',
  'caller',
  'intent',
  'routing',
  'locale',
  'secure',
  'input',
  'turn_input',
  'routing_intent',
  'source_route_intent',
  'previous_system_message_was_offer',
  'session_principal_id',
  'handoff_from',
  'match',
  'all_fields_gathered',
  'tool_failures',
  'constraint_failures',
  'sentiment_trajectory',
  'escalation',
]);

const RUNTIME_PATHS = ['user.intent', 'user.sentiment', 'handoff.completed', 'escalate.completed'];

/** Ordinary words that an agent may claim by declaring them. */
const YIELDING = new Set(['channel', 'language', 'history', 'messages']);

/** In `PASS`, these stand for the customer's message while no variable has the name. */
export const MESSAGE_NAMES: ReadonlySet<string> = new Set([
  'request',
  'user_request',
  'customer_request',
  'query',
  'message',
  'utterance',
  'latest_user_utterance',
]);

export type Reservation = 'identity' | 'unsafe' | 'runtime';

export const rootOf = (path: string): string => path.split('.', 1)[0] ?? path;

/** Whether `path` is `parent` or lies below it. */
export const isWithin = (path: string, parent: string): boolean =>
  path === parent || path.startsWith(`${parent}.`);

export const isUnsafeKey = (key: string): boolean => UNSAFE_SEGMENTS.has(key);

/** Why a name is not the author's to write, if it is not. */
export function reservationOf(path: string, declared?: ReadonlySet<string>): Reservation | undefined {
  const root = rootOf(path);
  if (IDENTITY.has(root)) return 'identity';
  if (path.split('.').some(isUnsafeKey)) return 'unsafe';
  const reserved =
    RUNTIME_ROOTS.has(root) ||
    (root.startsWith('_') && root !== '_meta') ||
    /^last_.+_result$/.test(root) ||
    (YIELDING.has(root) && !declared?.has(root)) ||
    RUNTIME_PATHS.some((parent) => isWithin(path, parent));
  return reserved ? 'runtime' : undefined;
}
