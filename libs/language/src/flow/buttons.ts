import type { Range, Report } from '../diagnostic';
import type { Ast } from '../expressions/ast';
import { compileExpression } from '../expressions/compile';
import type { Condition } from '../expressions/condition';
import type { Template } from '../expressions/template';
import { Keys } from '../source/keys';
import { entryOf, type Node } from '../source/outline';
import { itemsOf, readText } from '../source/scalars';
import { readActions, type Action, type Branch } from './actions';

/** A step's buttons as text: the labels are listed, and typing one presses it. */
export interface Buttons {
  labels: string[];
  onInput: Action[];
}

function readButton(item: Node, report: Report): [id: string, label: string][] {
  const keys = new Keys(entryOf(item), report, 'an ACTIONS entry');
  const id = keys.require(readText, item.range, 'id');
  const type = keys.read(readText, 'type') ?? 'button';
  const label = keys.read(readText, 'label');
  if (type.toLowerCase() !== 'button') {
    report.notRun(item.range, `an action of type ${type}`);
    return [];
  }
  for (const { key, text, range } of keys.rest()) report.notRun(range, `${key ?? text} on a button`);
  return id ? [[id, label ?? id]] : [];
}

/** Holds for a message that is one of the words, in any letter case and with any punctuation around it. */
function typed(words: string[], range: Range, report: Report): Condition {
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const ast: Ast = {
    type: 'binary',
    operator: 'matches',
    left: { type: 'path', path: ['input'] },
    right: { type: 'literal', value: `(?i)^[\\s\\pP]*(?:${escaped.join('|')})[\\s\\pP]*$` },
  };
  const source = `ACTION: ${words[0]}`;
  return { source, range, test: compileExpression(ast, source, range, report) };
}

/** Takes `ACTIONS` and `ON_ACTION` from a step's keys. Buttons that nothing handles are left there. */
export function readButtons(step: Keys, report: Report): Buttons | undefined {
  const handlers = step.gather(itemsOf, 'ON_ACTION');
  if (!handlers.length) return undefined;
  const labels = new Map(step.gather(itemsOf, 'ACTIONS').flatMap((item) => readButton(item, report)));
  const branches = handlers.flatMap((item): Branch[] => {
    const keys = new Keys(entryOf(item), report, 'an ON_ACTION entry');
    const id = keys.require(readText, item.range, 'ACTION');
    const actions = readActions(keys.rest(), report);
    return id ? [{ when: typed([id, labels.get(id) ?? id], item.range, report), actions }] : [];
  });
  return { labels: [...labels.values()], onInput: [{ type: 'branch', branches }] };
}

/** A step's reply, with its buttons' labels listed below it. */
export function withLabels(
  reply: Template | undefined,
  labels: string[],
  range: Range,
): Template | undefined {
  if (!labels.length) return reply;
  const list = labels.map((label) => `- ${label}`).join('\n');
  return {
    source: list,
    range,
    reads: [],
    ...reply,
    render: (scope) => (reply ? `${reply.render(scope)}\n${list}` : list),
  };
}
