import { didYouMean, type Range, type Report } from '../diagnostic';
import { readAssignments, type Assignment } from '../expressions/assignment';
import { readTemplate, type Template } from '../expressions/template';
import { readEscalation, type Target } from '../flow/target';
import { Keys, keyword } from '../source/keys';
import { below, entryOf, type Node } from '../source/outline';
import {
  readChoice,
  readDuration,
  readName,
  readNumber,
  readText,
  readTexts,
  verbOf,
} from '../source/scalars';

const TYPES = [
  'tool_error',
  'llm_error',
  'routing_error',
  'validation_error',
  'timeout_error',
  'unknown_error',
  'default',
] as const;
const MAX_RETRIES = 5;
const MAX_DELAY = 30_000;

export type ErrorType = (typeof TYPES)[number];

export interface ErrorHandler {
  range: Range;
  type: ErrorType;
  /** Empty: any. */
  subtypes: string[];
  respond?: Template;
  set: Assignment[];
  /** How long to wait before each retry. */
  delays: number[];
  /** Absent: `CONTINUE`. */
  then?: Target | { type: 'retry' };
  /** Nothing says what follows, so `CONTINUE` is assumed. */
  assumesContinue: boolean;
}

function readDelays(keys: Keys, range: Range, report: Report): number[] {
  const count = keys.read(readNumber, 'RETRY') ?? 0;
  const delay =
    keys.read(
      (node) => (Number(node.value || NaN) === 0 ? 0 : readDuration('ms')(node, report)),
      'RETRY_DELAY',
    ) ?? 1000;
  const ceiling = keys.read(readDuration('ms'), 'RETRY_MAX_DELAY') ?? Infinity;
  const backoff = keys.read(readChoice(['fixed', 'linear', 'exponential']), 'RETRY_BACKOFF') ?? 'fixed';
  const delays = Array.from({ length: Math.min(count, MAX_RETRIES) }, (_, at) =>
    Math.min(ceiling, delay * { fixed: 1, linear: at + 1, exponential: 2 ** at }[backoff]),
  );
  if (count > MAX_RETRIES || delays.some((each) => each > MAX_DELAY))
    report.warn(
      'RETRY_LIMIT',
      range,
      `The customer is waiting, so this stops at ${MAX_RETRIES} retries, at most ${MAX_DELAY / 1000} s apart.`,
      'Lower RETRY or RETRY_DELAY.',
    );
  return delays.map((each) => Math.min(each, MAX_DELAY));
}

function readThen(node: Node | undefined, keys: Keys, report: Report): ErrorHandler['then'] {
  const [to, step] = [keys.read(readName, 'HANDOFF_TARGET'), keys.read(readName, 'BACKTRACK_TO')];
  if (!node) return to ? { type: 'handoff', to } : step && { type: 'goto', step };
  const { verb, argument } = verbOf(node);
  const named =
    argument.value && ['HANDOFF', 'BACKTRACK'].includes(verb) ? readName(argument, report) : undefined;
  const target = named ?? (verb === 'HANDOFF' ? to : step);
  if (verb === 'ESCALATE')
    return readEscalation(
      argument.value ? argument : { ...argument, value: '"An error needs a person"' },
      report,
    );
  if (verb === 'HANDOFF' && target) return { type: 'handoff', to: target };
  if (verb === 'BACKTRACK' && target) return { type: 'goto', step: target };
  if (verb === 'COMPLETE' && !argument.value) return { type: 'complete' };
  if (verb === 'RETRY_STEP' && !argument.value) return { type: 'retry' };
  if (verb !== 'CONTINUE' || argument.value)
    report.error(
      'INVALID_ERROR_ACTION',
      node.valueRange,
      `"${node.value}" does not say what follows the error.`,
      'Write CONTINUE, RETRY_STEP, BACKTRACK with BACKTRACK_TO, HANDOFF Agent, COMPLETE or ESCALATE.',
    );
  return undefined;
}

function readHandler(item: Node, report: Report): ErrorHandler | [] {
  const isEntry = item.dash && (!item.text || entryOf(item).some(({ key = '' }) => keyword(key) === 'type'));
  const keys = new Keys(isEntry ? entryOf(item) : below(item), report, 'an ON_ERROR handler');
  const written = (isEntry ? keys.require(readText, item.range, 'TYPE') : item.key) ?? item.text;
  const inline = !isEntry && item.key && item.value ? { ...item, children: [] } : undefined;
  const short = inline && verbOf(inline);
  const says =
    short && (short.verb === 'RESPOND' || (/^["']/.test(short.argument.value) && !short.verb))
      ? short.argument
      : undefined;
  const thenLine = (says ? undefined : inline) ?? keys.node('THEN');
  const then = readThen(thenLine, keys, report);
  const handler = {
    range: item.range,
    subtypes: keys.gather(readTexts, 'SUBTYPE', 'SUBTYPES').map((subtype) => subtype.toLowerCase()),
    respond: says ? readTemplate(says, report) : keys.read(readTemplate, 'RESPOND'),
    set: keys.gather(readAssignments, 'SET'),
    delays: readDelays(keys, item.range, report),
    then,
    assumesContinue: !thenLine && !then,
  };
  keys.done();
  const type = TYPES.find((known) => known === written.toLowerCase());
  if (type) return { ...handler, type };
  report.warn(
    'ON_ERROR_HANDLER_TYPE_DRIFT',
    item.range,
    `"${written}" is not a type of error, so this handler never runs.`,
    didYouMean(written, TYPES) ?? `Use one of: ${TYPES.join(', ')}.`,
  );
  return [];
}

export const readErrorHandlers = (items: Node[], report: Report): ErrorHandler[] =>
  items.flatMap((item) => readHandler(item, report));
