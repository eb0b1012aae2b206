import {
  areEqual,
  isEmpty,
  isMap,
  isUnsafeKey,
  isWithin,
  unwritable,
  valueAt,
  type Delegate,
  type Pair,
  type Value,
  type Values,
} from '@handback/language';
import { scrubCredentials } from '../memory/credentials';
import { mask } from '../memory/masking';
import { adoptMemory } from '../memory/persistent';
import { readVariable } from '../memory/scope';
import { store, write, type Carried } from '../memory/write';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import type { DelegateResult } from './effect';

type Finished = Extract<DelegateResult, { ok: true }>;

function withoutUnsafeKeys(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutUnsafeKeys);
  if (!isMap(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, member]) =>
      isUnsafeKey(key) ? [] : [[key, withoutUnsafeKeys(member)]],
    ),
  );
}

/** The name is part of what is scrubbed, since it may be a credential's. */
export const cleaned = (name: string, value: Value): Value =>
  valueAt(scrubCredentials({ [name]: withoutUnsafeKeys(value) }), [name]) ?? null;

function parsed(text: string): Value | undefined {
  try {
    return /^\s*[[{]/.test(text) ? (JSON.parse(text) as Value) : undefined;
  } catch {
    return undefined;
  }
}

/** Looks in the result, the JSON response, the child's variables and shared memory, in that order. */
function lookUp(name: string, result: Values, { variables, memory }: Finished): Carried {
  const path = name.split('.');
  for (const { values, masks = {} } of [
    { values: result },
    { values: result['responseData'] },
    variables,
    memory ?? { values: {} },
  ] as Finished['variables'][]) {
    const value = valueAt(values, path);
    const masking = Object.entries(masks).find(
      ([masked]) => isWithin(name, masked) || isWithin(masked, name),
    )?.[1];
    if (value !== undefined) return { value: cleaned(path.at(-1) ?? name, value), masking };
  }
  return { value: undefined };
}

/** The whole result, as `USE_RESULT` keeps it. */
export function resultOf({ schema }: Delegate, finished: Finished): Values {
  const raw = parsed(finished.response);
  const data = raw === undefined ? undefined : cleaned('responseData', raw);
  // What was taken out of the parsed form must not stay behind in the text.
  const response = areEqual(raw, data) ? cleaned('response', finished.response) : JSON.stringify(data);
  const result = {
    response,
    responseText: response,
    ...(data !== undefined && { responseData: data }),
    action: { type: 'complete' },
  };
  const returns = schema.flatMap(({ text }) => {
    const { value, masking } = lookUp(text, result, finished);
    return value === undefined || isUnsafeKey(text) ? [] : [[text, masking ? mask(value, masking) : value]];
  });
  return { ...result, returns: Object.fromEntries(returns) as Values };
}

/** Gives false, and writes nothing, when returns are declared and none of them came. */
export function applyReturns(
  turn: Turn,
  parent: Frame,
  entry: Delegate,
  extra: Pair[],
  finished: Finished,
  result: Values,
): boolean {
  const found = [...entry.returns, ...extra].map((pair) => {
    const isBlocked =
      pair.left.text.split('.').some(isUnsafeKey) ||
      unwritable(turn.agentOf(parent), pair.right.text) !== undefined;
    return { pair, isBlocked, ...lookUp(pair.left.text, result, finished) };
  });
  const mapped = found.filter(({ isBlocked, value }) => !isBlocked && value !== undefined);
  const isSatisfied = entry.returns.length
    ? mapped.some(({ pair }) => entry.returns.includes(pair))
    : !entry.schema.length || Object.keys(result['returns'] ?? {}).length > 0;
  if (isSatisfied && finished.memory) adoptMemory(turn, finished.memory, finished.writes ?? []);

  const fields = found.map(({ pair: { left, right }, isBlocked, value, masking }) => {
    const field = { name: left.text, target: right.text };
    if (isBlocked || value === undefined || !isSatisfied)
      return { ...field, outcome: isBlocked ? 'blocked' : 'skipped' };
    const hadValue = !isEmpty(readVariable(turn, parent, right.text));
    // `""` keeps what the parent knows; only `null` takes it away.
    if (value === '' && hadValue) return { ...field, outcome: 'preserved' };
    store(turn, parent, right.text, { value: value ?? undefined, masking });
    return {
      ...field,
      outcome: value === null ? 'cleared' : hadValue ? 'overwrite' : 'set',
      value: masking ? mask(value, masking) : value,
    };
  });
  const named = (...outcomes: string[]): string[] =>
    fields.flatMap(({ outcome, target }) => (outcomes.includes(outcome) ? target : []));
  if (fields.length)
    turn.trace(parent, 'delegate_return_mapping', {
      from: entry.to.text,
      fields,
      setFields: named('set', 'overwrite', 'cleared'),
      blockedFields: named('blocked'),
    });
  if (isSatisfied && entry.useResult) write(turn, parent, entry.useResult, { value: result });
  return isSatisfied;
}
