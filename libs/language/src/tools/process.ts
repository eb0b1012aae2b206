import type { Report } from '../diagnostic';
import { compileValue, readAssignments, readValue, type Assignment } from '../expressions/assignment';
import type { Expression } from '../expressions/compile';
import { readTest } from '../expressions/condition';
import { compileTemplate, type Template } from '../expressions/template';
import { Keys, keyword, type Reader } from '../source/keys';
import { entryOf, type Node } from '../source/outline';
import { unquote } from '../source/quotes';
import { itemsOf, readText, wholeOf } from '../source/scalars';

/** What happens when a `require` does not hold. */
export type Unmet =
  | { action: 'reask' | 'block' | 'warn'; text?: Template }
  | { action: 'use_original' }
  /** `values` is a map of the arguments to use instead. */
  | { action: 'fallback'; values: Expression };

export interface Process {
  params: Assignment[];
  requires: { test: Expression; onFail: Unmet }[];
  result?: Expression;
}

const REASK: Unmet = { action: 'reask' };

const readUnmet: Reader<Unmet> = (node, report) => {
  const [, verb = '', argument = ''] = /^(\w+)\s*(?:\((.*)\))?$/s.exec(readText(node, report)) ?? [];
  const action = (['reask', 'block', 'warn', 'use_original', 'fallback'] as const).find(
    (known) => keyword(known) === keyword(verb),
  );
  const text = argument.trim();
  if (!action) {
    report.error(
      'INVALID_VALUE',
      node.valueRange,
      'This is not a value of on_fail.',
      'Use reask("text"), block("text"), warn("text"), use_original or fallback(name: value).',
    );
    return REASK;
  }
  if (action === 'use_original') return { action };
  if (action === 'fallback')
    return {
      action,
      values: compileValue(text.startsWith('{') ? text : `{${text}}`, node.valueRange, report),
    };
  return { action, text: text ? compileTemplate(unquote(text), node.valueRange, report) : undefined };
};

function readRequire(item: Node, onFail: Unmet, report: Report): Process['requires'] {
  if (!item.key) return [{ test: readTest()(wholeOf(item), report), onFail }];
  const keys = new Keys(entryOf(item), report, 'a require entry');
  const test = keys.require(readTest(), item.range, 'condition', 'when', 'require', 'expr');
  const own = keys.read(readUnmet, 'on_fail');
  keys.done();
  return test ? [{ test, onFail: own ?? onFail }] : [];
}

export const readProcess: Reader<Process> = (node, report) => {
  const stages = new Keys(itemsOf(node), report, 'process');
  const before = new Keys(stages.gather(itemsOf, 'before'), report, 'process.before');
  const after = new Keys(stages.gather(itemsOf, 'after'), report, 'process.after');
  const onFail = before.read(readUnmet, 'on_fail') ?? stages.read(readUnmet, 'on_fail') ?? REASK;
  const process = {
    params: before.gather(readAssignments, 'params'),
    requires: before.all('require').flatMap((list) => {
      if (list.value && !list.value.startsWith('[')) return [{ test: readTest()(list, report), onFail }];
      return list.children[0]?.key && !list.children[0].dash
        ? readRequire(list, onFail, report)
        : itemsOf(list).flatMap((item) => readRequire(item, onFail, report));
    }),
    result: after.read(readValue, 'result'),
  };
  for (const keys of [stages, before, after]) keys.done();
  return process;
};
