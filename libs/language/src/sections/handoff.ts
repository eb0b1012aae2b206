import type { Name, Range, Report } from '../diagnostic';
import { readAssignments, type Assignment } from '../expressions/assignment';
import { readCondition, type Condition } from '../expressions/condition';
import { readTemplate, type Template } from '../expressions/template';
import { Keys } from '../source/keys';
import { entryOf, type Node } from '../source/outline';
import { itemsOf, readBoolean, readDuration, readName, readNames, readPairs } from '../source/scalars';
import { readHistory, type History } from './history';
import { readOnFailure, type OnFailure } from './on-failure';
import { readOnReturn, type OnReturn } from './on-return';

/** One `HANDOFF` entry. */
export interface Route {
  range: Range;
  to: Name;
  /** Without one, only a model or a flow step takes the route. */
  when?: Condition;
  returns: boolean;
  pass: Name[];
  set: Assignment[];
  summary?: Template;
  history?: History;
  onReturn?: OnReturn;
  onFailure?: OnFailure;
  returnTimeout?: number;
}

export function readRoute(item: Node, report: Report): Route | undefined {
  const own = new Keys(entryOf(item), report, 'a HANDOFF entry');
  const context = own.gather(itemsOf, 'CONTEXT');
  const keys = new Keys([...own.rest(), ...context], report, 'a HANDOFF entry');

  const to = keys.require(readName, item.range, 'TO');
  const legacyMap = keys.read(readPairs, 'MAP');
  const onReturn = keys.read(readOnReturn, 'ON_RETURN');
  const route = {
    range: item.range,
    when: keys.read(readCondition, 'WHEN'),
    returns: keys.read(readBoolean, 'EXPECT_RETURN', 'RETURN') ?? false,
    pass: keys.gather(readNames, 'PASS'),
    set: keys.gather(readAssignments, 'set'),
    summary: keys.read(readTemplate, 'SUMMARY'),
    history: keys.read(readHistory, 'HISTORY'),
    onReturn: legacyMap
      ? { range: item.range, set: [], clear: [], ...onReturn, map: onReturn?.map ?? legacyMap }
      : onReturn,
    onFailure: keys.read(readOnFailure('INVALID_HANDOFF_FAILURE_ACTION'), 'ON_FAILURE'),
    returnTimeout: keys.read(readDuration(), 'RETURN_TIMEOUT'),
  };
  for (const { range } of keys.all('TIMEOUT')) {
    report.warn(
      'HANDOFF_TIMEOUT_IGNORED',
      range,
      'TIMEOUT never limits a local child.',
      'Use RETURN_TIMEOUT to take the conversation back.',
    );
  }
  keys.notRun('ENABLED_WHEN', 'PRIORITY', 'memory_grants', 'EXPERIENCE_MODE');
  keys.done();
  return to && { ...route, to };
}
