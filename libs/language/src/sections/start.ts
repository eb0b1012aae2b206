import type { Name, Report } from '../diagnostic';
import { readAssignments } from '../expressions/assignment';
import { readTemplate, type Template } from '../expressions/template';
import { readActions, type Action, type Branch } from '../flow/actions';
import { readCall } from '../flow/call';
import { rootOf } from '../names';
import { Keys, keyword } from '../source/keys';
import { below, entryOf, type Node } from '../source/outline';
import { itemsOf, readName } from '../source/scalars';

export interface Start {
  /** `SET` and `CALL`. */
  prepare: Action[];
  /** The first that holds replaces `respond` and `handoff`. */
  branches: Branch[];
  respond?: Template;
  handoff?: Name;
  delegate?: Name;
}

/** The keys of a block, which an exported project writes as a dash list. */
export const keysOf = (items: Node[]): Node[] => items.flatMap((item) => (item.dash ? entryOf(item) : item));

export function readCalls(keys: Keys, report: Report): Extract<Action, { type: 'call' }>[] {
  for (const { key, range } of keys.all('WITH', 'AS'))
    report.error('E203', range, `${key} belongs to a CALL.`, 'Indent it under the CALL line.');
  return keys.all('CALL').map((node) => readCall(node, report));
}

export function warnOfLooseWhen({ range }: Node, report: Report): void {
  report.warn(
    'W496',
    range,
    'WHEN does nothing here, so the call always runs.',
    'Indent it under the CALL line.',
  );
}

/** Assignments come first, up to the first one that reads a call's result. */
function readPreparation(keys: Keys, report: Report): Action[] {
  const sets = keys.all('SET');
  for (const { range } of sets.filter((node) => !itemsOf(node).length))
    report.error('E393', range, 'This SET assigns nothing.', 'Write SET: name = value.');
  const assignments = sets.flatMap((node) => readAssignments(node, report));
  const calls = readCalls(keys, report);
  const waits = assignments.findIndex(({ value }) =>
    value.reads.some((path) => calls.some(({ as }) => as?.text === rootOf(path))),
  );
  const deferred = waits < 0 ? [] : assignments.splice(waits);
  return [{ type: 'set', assignments }, ...calls, { type: 'set', assignments: deferred }];
}

function readBranches(items: Node[], report: Report): Branch[] {
  for (const { key, range } of items
    .flatMap(below)
    .filter(({ key = '' }) => ['set', 'call'].includes(keyword(key))))
    report.error('E380', range, `${key} cannot stand directly in a start branch.`, 'Put it in a DO list.');
  return readActions(items, report, 'W380').flatMap((action) => {
    const { range } = items[0] as Node;
    if (action.type !== 'branch') {
      report.error(
        'INVALID_START_BRANCH',
        range,
        'BRANCHES holds something that is not a branch.',
        'Start each item with IF: or ELSE:.',
      );
      return [];
    }
    return action.branches.map(({ when, actions }) => {
      const of = (...types: string[]): Action[] => actions.filter(({ type }) => types.includes(type));
      const [handoff, second] = of('handoff');
      const at = when?.range ?? range;
      if (second) report.warn('W388', at, 'Only the first HANDOFF of a start branch runs.', 'Keep one.');
      if (of('respond', 'set', 'call', 'handoff').length < actions.length)
        report.warn(
          'W381',
          at,
          'A start branch runs RESPOND, SET, CALL and one HANDOFF; its other actions are left out.',
          'Move them to a flow step.',
        );
      return { when, actions: [...of('respond'), ...of('set', 'call'), ...(handoff ? [handoff] : [])] };
    });
  });
}

export function readStart(items: Node[], report: Report): Start | undefined {
  if (!items.length) return undefined;
  const keys = new Keys(keysOf(items), report, 'ON_START');
  const start = {
    prepare: readPreparation(keys, report),
    branches: readBranches(keys.gather(itemsOf, 'BRANCHES'), report),
    respond: keys.read(readTemplate, 'RESPOND'),
    handoff: keys.read(readName, 'HANDOFF'),
    delegate: keys.read(readName, 'DELEGATE'),
  };
  for (const node of keys.all('WHEN')) warnOfLooseWhen(node, report);
  keys.notRun('VOICE', 'FORMATS', 'RICH_CONTENT', 'ACTIONS', 'MESSAGE_KEY', 'SET_INTERACTION_LANGUAGE');
  keys.done();
  if (start.handoff && start.branches.some(({ when }) => !when))
    report.warn(
      'ON_START_HANDOFF_UNREACHABLE',
      start.handoff.range,
      'The ELSE branch always matches, so this handoff never runs.',
      "Move it into that branch's DO list.",
    );
  if (start.handoff && start.delegate)
    report.warn(
      'ON_START_DELEGATE_WITH_HANDOFF',
      start.delegate.range,
      'This delegate runs only when the handoff does not.',
      'Keep one of them.',
    );
  return start;
}
