import type { Name, Range, Report } from '../diagnostic';
import { readAssignments, type Assignment } from '../expressions/assignment';
import { readCondition, type Condition } from '../expressions/condition';
import { readTemplate, type Template } from '../expressions/template';
import { Keys } from '../source/keys';
import { entryOf, type Node } from '../source/outline';
import {
  itemsOf,
  readBoolean,
  readDuration,
  readName,
  readNames,
  readNumber,
  readPairs,
} from '../source/scalars';
import { readAccess, type Access } from './access';
import { readHistory, type History } from './history';
import { readOnFailure, type OnFailure } from './on-failure';
import { readOnReturn, type OnReturn } from './on-return';
import { readRemote, type Remote } from './remote';

/** One `HANDOFF` entry. */
export interface Route extends Access {
  priority?: number;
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
  remote?: Remote;
  /** The remote child answers later, by a callback. */
  async?: boolean;
  /** How long that callback is waited for. */
  timeout?: number;
}

export function readRoute(item: Node, report: Report): Route | undefined {
  const own = new Keys(entryOf(item), report, 'a HANDOFF entry');
  const context = own.gather(itemsOf, 'CONTEXT');
  const keys = new Keys([...own.rest(), ...context], report, 'a HANDOFF entry');

  const to = keys.require(readName, item.range, 'TO');
  const legacyMap = keys.read(readPairs, 'MAP');
  const onReturn = keys.read(readOnReturn, 'ON_RETURN');
  const remote = readRemote(keys, item.range, report);
  const async = remote && keys.read(readBoolean, 'ASYNC');
  const timeout = remote && keys.read(readDuration('s'), 'TIMEOUT');
  keys.notRun('ASYNC', 'ASYNC_TIMEOUT');
  const route = {
    range: item.range,
    // With nothing to wait for later, TIMEOUT can only mean the exchange itself.
    remote: remote && { ...remote, timeout: remote.timeout ?? (async ? undefined : timeout) },
    async,
    timeout,
    ...readAccess(keys, report),
    priority: keys.read(readNumber, 'PRIORITY'),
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
  keys.done();
  return to && { ...route, to };
}

/** In the order that they are tried: the lowest `PRIORITY` first, and those with none last, as written. */
export function readRoutes(items: Node[], report: Report): Route[] {
  const written = items.flatMap((item) => readRoute(item, report) ?? []);
  const rank = ({ priority = Number.MAX_VALUE }: Route): number => priority;
  const routes = [...written].sort((a, b) => rank(a) - rank(b));
  const moved = routes.find((route, at) => route !== written[at]);
  if (moved) {
    report.warn(
      'HANDOFF_PRIORITY_REORDERS',
      moved.range,
      "PRIORITY puts this route ahead of earlier ones; Kore.ai's runtime may try them as written.",
      'Write the routes in the order of their priorities.',
    );
  }
  return routes;
}
