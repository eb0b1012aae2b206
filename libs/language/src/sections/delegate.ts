import type { Name, Range, Report } from '../diagnostic';
import { readCondition, type Condition } from '../expressions/condition';
import { Keys, type Reader } from '../source/keys';
import { entryOf, type Node } from '../source/outline';
import { isPath, itemsOf, readDuration, readName, readPairs, readText, type Pair } from '../source/scalars';
import { readAccess, type Access } from './access';
import { readOnFailure, type OnFailure } from './on-failure';
import { readRemote, type Remote } from './remote';

/** One `DELEGATE` entry. */
export interface Delegate extends Access {
  range: Range;
  to: Name;
  /** Without one, only a model or a flow step calls the child. */
  when?: Condition;
  purpose?: string;
  /** The child's field, and the parent's path that fills it. */
  input: Pair[];
  /** The child's field, and the parent's variable that it fills. */
  returns: Pair[];
  /** `RETURNS` written as types: these fields go in the result, and in no variable. */
  schema: Name[];
  /** Where the whole result is kept, if anywhere. */
  useResult?: string;
  timeout?: number;
  remote?: Remote;
  onFailure?: OnFailure;
}

const TYPE = /^(string|number|integer|boolean|object|array|json|unknown|[A-Z]\w*)(\[\])?$/;

const readInput: Reader<Pair[]> = (node, report) =>
  itemsOf(node).flatMap((item) => {
    // A bare name passes the variable of that name, and "{{name}}" plainly means the same as name.
    const text = readText(item, report).replace(/^\{\{\s*(.*?)\s*\}\}$/, '$1');
    if (isPath(text))
      return { left: { text: item.key ?? text, range: item.range }, right: { text, range: item.valueRange } };
    report.warn(
      'CEL_IN_INPUT_MAPPING',
      item.valueRange,
      'An INPUT names a variable and computes nothing, so this is left out.',
      'SET a variable first, and name it here.',
    );
    return [];
  });

function readReturns(node: Node, report: Report): Pick<Delegate, 'returns' | 'schema'> {
  const items = itemsOf(node);
  const typed = items.filter(({ key, value }) => key && TYPE.test(value));
  if (typed.length === items.length)
    return { returns: [], schema: typed.map(({ key = '', range }) => ({ text: key, range })) };
  for (const { value, valueRange } of typed) {
    report.warn(
      'DELEGATE_RETURN_TYPE_AS_VARIABLE',
      valueRange,
      `Beside the other lines, "${value}" is read as a variable, and not as a type.`,
      'Write variables on the right of every line, or types on every line.',
    );
  }
  return { returns: readPairs(node, report), schema: [] };
}

function readUseResult(node: Node, report: Report): string {
  const text = readText(node, report);
  if (isPath(text)) return text;
  report.warn(
    'INVALID_USE_RESULT',
    node.valueRange,
    'USE_RESULT is not a name, so the result is not kept.',
    'Name a variable, such as refund_check.',
  );
  return '';
}

/** What a call from a flow step gets when the agent has no entry for its target. */
export const plainDelegate = (to: Name): Delegate => ({
  range: to.range,
  to,
  input: [],
  returns: [],
  schema: [],
  useResult: 'delegate_result',
});

export function readDelegate(item: Node, report: Report): Delegate | undefined {
  const keys = new Keys(entryOf(item), report, 'a DELEGATE entry');
  const to = keys.require(readName, item.range, 'TO', 'AGENT');
  const useResult = keys.read(readUseResult, 'USE_RESULT');
  const entry = {
    range: item.range,
    ...readAccess(keys, report),
    when: keys.read(readCondition, 'WHEN'),
    purpose: keys.read(readText, 'PURPOSE', 'SUMMARY'),
    input: keys.gather(readInput, 'INPUT', 'PASS'),
    ...keys.read(readReturns, 'RETURNS'),
    ...(useResult !== undefined && { useResult: useResult || undefined }),
    remote: readRemote(keys, item.range, report),
    timeout: keys.read(readDuration('ms'), 'TIMEOUT'),
    onFailure: keys.read(readOnFailure('INVALID_DELEGATE_FAILURE_ACTION'), 'ON_FAILURE'),
  };
  for (const { range } of keys.all('ON_FAIL'))
    report.warn(
      'DELEGATE_ON_FAIL_IGNORED',
      range,
      'ON_FAIL has no effect on a delegate.',
      'Write ON_FAILURE.',
    );
  keys.done();
  return to && { ...plainDelegate(to), ...entry };
}
