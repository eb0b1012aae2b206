import type { Name, Report } from '../diagnostic';
import { compileValue, readValue } from '../expressions/assignment';
import type { Expression } from '../expressions/compile';
import { readTest } from '../expressions/condition';
import { Keys, type Reader } from '../source/keys';
import { entryOf, nodeOf, type Node } from '../source/outline';
import { splitOutside } from '../source/quotes';
import {
  itemsOf,
  rawValue,
  readBoolean,
  readChoice,
  readDuration,
  readName,
  readNames,
  readNumber,
  readText,
} from '../source/scalars';

export interface Appending {
  unique: boolean;
  maxSize?: number;
}

/** One `remember` entry. */
export interface Remember {
  when: Expression;
  value: Expression;
  target: Name;
  /** Absent: it overwrites. */
  append?: Appending;
  ttl?: number;
}

/** One `recall` entry. */
export interface Recall {
  /** Such as `tool:*:after`. */
  event: string;
  paths: Name[];
  instruction?: string;
}

const readStore: Reader<Omit<Remember, 'when' | 'ttl'> | undefined> = (node, report) => {
  const [source = '', path, extra] = splitOutside(rawValue(node), '->');
  if (node.value && path !== undefined && extra === undefined)
    return {
      value: compileValue(source, node.valueRange, report),
      target: readName({ ...node, value: path, children: [] }, report),
    };
  if (node.value && !node.value.startsWith('{')) {
    report.error(
      'INVALID_REMEMBER_STORE',
      node.valueRange,
      'This does not say what to store where.',
      'Write STORE: value -> user.path.',
    );
    return undefined;
  }
  const keys = new Keys(itemsOf(node), report, 'STORE');
  const value = keys.require(readValue, node.range, 'value');
  const target = keys.require(readName, node.range, 'target');
  const appends = keys.read(readChoice(['overwrite', 'set', 'append']), 'operation') === 'append';
  const append = appends
    ? { unique: keys.read(readBoolean, 'unique') ?? false, maxSize: keys.read(readNumber, 'maxSize') }
    : undefined;
  keys.done();
  return value && target && { value, target, append };
};

/** `WHEN` and `STORE` are also written without their colons. */
function withColon(node: Node): Node {
  const [lead, key] = node.key ? [] : (/^(WHEN|STORE)\s/.exec(node.text) ?? []);
  return lead
    ? { ...nodeOf(`${key}:${node.text.slice(lead.length)}`, node.range), children: node.children }
    : node;
}

export function readRemember(item: Node, report: Report): Remember | undefined {
  const keys = new Keys(entryOf(item).map(withColon), report, 'a remember entry');
  const when = keys.require(readTest(), item.range, 'WHEN');
  const store = keys.require(readStore, item.range, 'STORE');
  const ttl = keys.read(readDuration(), 'TTL');
  keys.done();
  return when && store && { when, ...store, ttl };
}

const EVENT =
  /^(session:(start|end)|agent:(\*|\w+):(before|after)|tool:(\*|\w+):after|entity:\w+:extracted|step:(enter|exit):\w+)$/;

function readEvent(node: Node, report: Report): string {
  const event = readText(node, report);
  if (!EVENT.test(event))
    report.error(
      'INVALID_RECALL_EVENT',
      node.valueRange,
      `"${event}" is not an event.`,
      'Use session:start, session:end, agent:NAME:before, agent:NAME:after, tool:NAME:after, entity:FIELD:extracted, step:enter:NAME or step:exit:NAME.',
    );
  return event;
}

export function readRecall(item: Node, report: Report): Recall | undefined {
  const keys = new Keys(entryOf(item), report, 'a recall entry');
  const event = keys.require(readEvent, item.range, 'ON');
  const action =
    keys.read(readChoice(['inject_context', 'load_memory', 'prompt_llm']), 'ACTION') ?? 'prompt_llm';
  if (action === 'load_memory') {
    report.notRun(item.range, 'load_memory');
    return undefined;
  }
  const paths =
    (action === 'inject_context'
      ? keys.require(readNames, item.range, 'PATHS')
      : keys.read(readNames, 'PATHS')) ?? [];
  const instruction =
    action === 'prompt_llm'
      ? keys.require(readText, item.range, 'INSTRUCTION')
      : keys.read(readText, 'INSTRUCTION');
  keys.done();
  return event === undefined ? undefined : { event, paths, instruction };
}
