import type { ScenarioStep, SessionState, Wording } from '@handback/contracts';
import type { Said, Traced } from '@handback/engine';
import { isMap, memberOf, type Value } from '@handback/language';
import type { Call, Difference } from './script';

/** What came of one step. */
export interface Seen {
  said: Said[];
  traced: Traced[];
  state?: SessionState;
  refusal?: { code: string; message: string };
}

/** An accent can be typed in two ways, and a block of YAML ends in a line break. */
const plain = (text: string): string => text.normalize().trim();
const show = (value: unknown): string => JSON.stringify(value ?? null);

function isWorded(wanted: string | Wording, text: string): boolean {
  if (typeof wanted === 'string') return plain(wanted) === plain(text);
  const { contains = [], lacks = [], matches = '' } = wanted;
  const has = (part: string): boolean => plain(text).includes(part.normalize());
  return contains.every(has) && !lacks.some(has) && new RegExp(matches.normalize(), 'u').test(plain(text));
}

/** A map may leave keys out, at any depth. A list must be whole. */
function isPartOf(wanted: Value | undefined, actual: Value | undefined): boolean {
  if (isMap(wanted))
    return isMap(actual) && Object.keys(wanted).every((key) => isPartOf(wanted[key], memberOf(actual, key)));
  if (Array.isArray(wanted))
    return (
      Array.isArray(actual) &&
      actual.length === wanted.length &&
      wanted.every((each, at) => isPartOf(each, actual[at]))
    );
  // YAML reads an unquoted code as a number, so 7 stands for "7". It is not "007", and "007" is not 7.
  return typeof actual === 'string' && (typeof wanted === 'string' || typeof wanted === 'number')
    ? String(wanted).normalize() === actual.normalize()
    : (wanted ?? null) === (actual ?? null);
}

function* inReply(reply: NonNullable<ScenarioStep['reply']>, said: Said[]): Generator<Difference> {
  const actual = said.filter(({ role }) => role === 'assistant').map(({ content }) => content);
  const isSame = Array.isArray(reply)
    ? reply.length === actual.length && reply.every((each, at) => isWorded(each, actual[at] as string))
    : isWorded(reply, actual.join('\n\n'));
  const expected = [reply].flat().map((each) => (typeof each === 'string' ? plain(each) : show(each)));
  if (!isSame) yield { path: ['reply'], message: 'The reply differs.', expected, actual };
}

function* inTrace(trace: NonNullable<ScenarioStep['trace']>, traced: Traced[]): Generator<Difference> {
  const dataOf = ({ agent, data }: Traced): Value => ({ agent, ...data }) as Value;
  let from = 0;
  for (const [at, [type, data]] of trace.flatMap((event) => Object.entries(event)).entries()) {
    const rest = traced.slice(from);
    const found = rest.findIndex((event) => event.type === type && isPartOf(data, dataOf(event)));
    from += found + 1;
    if (found >= 0) continue;
    const alike = rest
      .filter((event) => event.type === type)
      .map((event) => `${type} ${show(dataOf(event))}`);
    yield {
      path: ['trace', at],
      message: `No such event${from ? ' follows the one before it' : ' was traced'}.`,
      expected: [`${type} ${show(data)}`],
      actual: alike.length ? alike : [rest.map((event) => event.type).join(', ')],
    };
  }
}

function* inCalls(
  { called = {}, not_called = [] }: ScenarioStep,
  traced: Traced[],
  calls: Call[],
): Generator<Difference> {
  const tracedOf = (name: string): Value[] =>
    traced
      .filter(({ type, data }) => type === 'tool_call' && data['toolName'] === name && data['attempts'])
      .map(({ data }) => data['input'] as Value);
  // A delegate that times out leaves no trace of the calls that it made.
  const madeOf = (name: string): Value[] => calls.flatMap((call) => (call.name === name ? call.args : []));
  const callsOf = (name: string): Value[] => (tracedOf(name).length ? tracedOf : madeOf)(name);
  for (const [name, args] of Object.entries(called))
    if (![...tracedOf(name), ...madeOf(name)].some((each) => isPartOf(args, each)))
      yield {
        path: ['called', name],
        message: `${name} was not called${callsOf(name).length ? ' with these arguments' : ''}.`,
        expected: [show(args)],
        actual: callsOf(name).map(show),
      };
  for (const name of not_called.filter((each) => callsOf(each).length))
    yield {
      path: ['not_called'],
      message: `${name} was called.`,
      expected: [],
      actual: callsOf(name).map(show),
    };
}

export function* differencesOf(
  step: ScenarioStep,
  { said, traced, state, refusal }: Seen,
  calls: Call[],
): Generator<Difference> {
  if (step.refused !== refusal?.code)
    yield {
      path: ['refused'],
      message: refusal ? `This was refused: ${refusal.message}` : 'This was not refused.',
      expected: step.refused ? [step.refused] : [],
      actual: refusal ? [refusal.code] : [],
    };
  if (step.reply) yield* inReply(step.reply, said);
  for (const key of ['agent', 'status'] as const) {
    const [wanted, actual] = [step[key], state?.[key]];
    if (wanted && wanted !== actual)
      yield {
        path: [key],
        message: `The ${key} differs.`,
        expected: [wanted],
        actual: actual ? [actual] : [],
      };
  }
  for (const [name, wanted] of Object.entries(step.values ?? {})) {
    const actual = name.split('.').reduce<Value | undefined>(memberOf, state?.values as Value);
    if (!isPartOf(wanted, actual))
      yield {
        path: ['values', name],
        message: `${state?.agent}'s value of ${name} differs.`,
        expected: [show(wanted)],
        actual: [show(actual)],
      };
  }
  yield* inCalls(step, traced, calls);
  if (step.trace) yield* inTrace(step.trace, traced);
}
