import type { Name, Report } from '../diagnostic';
import { compileValue, readValue } from '../expressions/assignment';
import type { Expression } from '../expressions/compile';
import { parseExpression } from '../expressions/parse';
import { ExpressionSyntaxError } from '../expressions/tokens';
import { isUnsafeKey, isWithin, rootOf } from '../names';
import { Keys, keyword, type Reader } from '../source/keys';
import { below, entryOf, type Node } from '../source/outline';
import {
  isPath,
  itemsOf,
  readBoolean,
  readChoice,
  readName,
  readNames,
  readText,
  wholeOf,
} from '../source/scalars';
import { storedPath } from '../variables';
import { readRecall, readRemember, type Recall, type Remember } from './remember';
import { readMasking, type Masking } from './sensitivity';

interface Declaration {
  name: Name;
  type?: string;
  description?: string;
  /** `INITIAL` for a session variable, `DEFAULT_VALUE` for a persistent one. */
  initial?: Expression;
  masking?: Masking;
  modelVisible: boolean;
}

export interface SessionVariable extends Declaration {
  reset: 'per_session' | 'per_activation' | 'per_step';
  /** Stops the model's writes only. */
  readonly: boolean;
  /** The agents whose models may write it. Absent: any. */
  modelWriters?: Name[];
}

export interface PersistentVariable extends Declaration {
  scope: 'user' | 'project' | 'execution_tree';
  access: 'read' | 'write' | 'readwrite';
}

export interface Memory {
  session: SessionVariable[];
  persistent: PersistentVariable[];
  remember: Remember[];
  recall: Recall[];
}

/** A declared default is data, so a bare word or phrase there is text. */
export const readDefault: Reader<Expression> = (node, report) => {
  const parsed = parseExpression(node.value);
  const isText =
    node.value !== '' &&
    !node.block &&
    !/^["'[{]/.test(node.value) &&
    (parsed instanceof ExpressionSyntaxError || parsed.type === 'path' || parsed.type === 'binary');
  return isText ? compileValue(JSON.stringify(node.value), node.valueRange, report) : readValue(node, report);
};

/** Reads `- name`, `- name:` and `- NAME: name`, and leaves the keys that only one kind of variable has. */
function readDeclaration(item: Node, report: Report): [Declaration, Keys] {
  const keyed = item.key !== undefined && item.value !== '';
  const named = keyed && ['name', 'path'].includes(keyword(item.key ?? ''));
  const keys = new Keys(named ? entryOf({ ...item, dash: true }) : below(item), report, 'a MEMORY entry');
  const own = { ...item, value: item.key ?? item.text, valueRange: item.range, children: [] };
  const name = keys.read(readName, 'NAME', 'PATH') ?? readName(own, report);
  const declaration = {
    name,
    type: keys.read(readText, 'TYPE') ?? (keyed && !named ? item.value : undefined),
    description: keys.read(readText, 'DESCRIPTION'),
    initial: keys.read(readDefault, 'INITIAL', 'initial_value', 'DEFAULT_VALUE', 'DEFAULT'),
    masking: readMasking(keys, report, name.text),
    modelVisible: keys.read(readBoolean, 'MODEL_VISIBLE') ?? true,
  };
  if (!declaration.modelVisible && (!isPath(name.text) || name.text.split('.').some(isUnsafeKey)))
    report.error(
      'MEMORY_MODEL_VISIBLE_PATH_UNSUPPORTED',
      name.range,
      `"${name.text}" cannot be hidden from a model.`,
      'Name one variable by a plain dotted path. That hides all below it.',
    );
  return [declaration, keys];
}

const readWriters: Reader<Name[]> = (node, report) => {
  const names = itemsOf(node).map((item) => ({ text: readText(wholeOf(item), report), range: item.range }));
  for (const { text, range } of names)
    if (!isPath(text))
      report.error(
        'SESSION_MODEL_WRITERS_INVALID',
        range,
        `"${text}" is not an agent's name.`,
        'Write a list such as [Front_Desk, Refunds].',
      );
  return names.filter(({ text }) => isPath(text));
};

function readSessionVariable(item: Node, report: Report): SessionVariable {
  const [declaration, keys] = readDeclaration(item, report);
  const reset = keys.read(readChoice(['per_session', 'per_activation', 'per_step', 'never']), 'RESET');
  if (reset === 'never') {
    report.warn(
      'RESET_NEVER',
      item.range,
      'RESET: never would share a value between customers, so it acts as per_session.',
      'Use persistent memory to keep a value across sessions.',
    );
  }
  for (const [key, code] of Object.entries({ FORMAT: 'E492', SOURCE: 'E493', DERIVED: 'E498' })) {
    for (const { range } of keys.all(key))
      report.error(
        code,
        range,
        `A session variable has no ${key}.`,
        'Remove it, and compute the value with SET.',
      );
  }
  const readonly = keys.read(readBoolean, 'READONLY') ?? false;
  const modelWriters = keys.read(readWriters, 'MODEL_WRITERS');
  keys.done();
  return {
    ...declaration,
    readonly,
    modelWriters,
    reset: !reset || reset === 'never' ? 'per_session' : reset,
  };
}

const SCOPE_ROOTS = ['user', 'project', 'workflow', 'execution_tree'];

function scopeOf({ text }: Name): PersistentVariable['scope'] {
  const root = rootOf(text);
  if (root === 'workflow' || root === 'execution_tree') return 'execution_tree';
  return root === 'project' ? 'project' : 'user';
}

function readPersistentVariable(item: Node, report: Report): PersistentVariable {
  const [declaration, keys] = readDeclaration(item, report);
  const scope =
    keys.read(readChoice(['user', 'project', 'execution_tree']), 'SCOPE') ?? scopeOf(declaration.name);
  const access = keys.read(readChoice(['read', 'write', 'readwrite']), 'ACCESS') ?? 'readwrite';
  keys.all('UNIT');
  keys.done();
  return { ...declaration, scope, access };
}

export function readMemory(nodes: Node[], report: Report): Memory {
  const keys = new Keys(nodes, report, 'MEMORY');
  const session = keys.gather(itemsOf, 'session').map((item) => readSessionVariable(item, report));
  // READS and WRITES may stand beside `persistent` or under it.
  const listed = keys.gather(itemsOf, 'persistent');
  const isList = ({ key, dash }: Node): boolean => !dash && ['reads', 'writes'].includes(keyword(key ?? ''));
  const lists = new Keys([...listed.filter(isList), ...keys.all('READS', 'WRITES')], report, 'MEMORY');
  const persistent = listed
    .filter((item) => !isList(item))
    .map((item) => readPersistentVariable(item, report));
  for (const [key, access] of [
    ['READS', 'read'],
    ['WRITES', 'write'],
  ] as const) {
    for (const name of lists.gather(readNames, key)) {
      const twin = persistent.find((other) => other.name.text === name.text);
      if (!twin) persistent.push({ name, access, scope: scopeOf(name), modelVisible: true });
      else if (twin.access !== access) twin.access = 'readwrite';
    }
  }
  const remember = keys.gather(itemsOf, 'remember').flatMap((item) => readRemember(item, report) ?? []);
  const recall = keys.gather(itemsOf, 'recall').flatMap((item) => readRecall(item, report) ?? []);
  keys.done();

  // Remembering or recalling a path declares it.
  const targets = remember
    .map(({ target }) => target)
    .filter(({ text }) => SCOPE_ROOTS.includes(rootOf(text)));
  for (const name of [...targets, ...recall.flatMap(({ paths }) => paths)]) {
    if (
      [...session, ...persistent].some((other) =>
        isWithin(storedPath(name.text), storedPath(other.name.text)),
      )
    )
      continue;
    persistent.push({ name, access: 'readwrite', scope: scopeOf(name), modelVisible: true });
  }
  for (const { target, ttl } of remember) {
    if (
      ttl &&
      !persistent.some(({ name }) => isWithin(target.text, name.text)) &&
      !SCOPE_ROOTS.includes(rootOf(target.text))
    )
      report.warn(
        'TTL_ON_SESSION_VARIABLE',
        target.range,
        `"${target.text}" is not persistent, so TTL does nothing.`,
        'Declare it under persistent:.',
      );
  }
  return { session, persistent, remember, recall };
}
