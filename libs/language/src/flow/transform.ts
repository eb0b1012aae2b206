import type { Name, Report } from '../diagnostic';
import { compileValue, readValue } from '../expressions/assignment';
import type { Expression } from '../expressions/compile';
import { readTest } from '../expressions/condition';
import { Keys } from '../source/keys';
import { below, type Node } from '../source/outline';
import { readName, readNumber, readText } from '../source/scalars';

export interface Transform {
  source: Expression;
  /** What each member is called in `filter` and `map`. */
  item: string;
  into: Name;
  filter?: Expression;
  map?: Expression;
  sort?: { path: string[]; descending: boolean };
  limit?: number;
}

export function readTransform(node: Node, report: Report): Transform | undefined {
  const keys = new Keys(below(node), report, 'TRANSFORM');
  const [, from, as, target] = /^(.+) AS (\S+) INTO (\S+)$/i.exec(node.value) ?? [];
  const source = from ? compileValue(from, node.valueRange, report) : keys.read(readValue, 'SOURCE');
  const item = as ?? keys.read(readText, 'AS') ?? 'item';
  const into = target
    ? readName({ ...node, value: target, children: [] }, report)
    : keys.read(readName, 'INTO');
  const [field, direction] = keys.read(readText, 'SORT_BY')?.split(/\s+/) ?? [];
  const sort = field
    ? {
        path: field.split('.').filter((part, at) => at > 0 || part !== item),
        descending: direction?.toLowerCase() === 'desc',
      }
    : undefined;
  const rest = {
    filter: keys.read(readTest(), 'FILTER'),
    map: keys.read(readValue, 'MAP'),
    limit: keys.read(readNumber, 'LIMIT'),
  };
  keys.done();
  if (source && into && /^(asc|desc)$/i.test(direction ?? 'asc'))
    return { source, item, into, sort, ...rest };
  report.error(
    'INVALID_TRANSFORM',
    node.range,
    'This TRANSFORM cannot be read.',
    'Write TRANSFORM: orders AS order INTO recent, and SORT_BY: field asc or desc.',
  );
  return undefined;
}
