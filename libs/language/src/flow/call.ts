import type { Name, Report } from '../diagnostic';
import { compileValue, readAssignment, readAssignments, type Assignment } from '../expressions/assignment';
import type { Expression } from '../expressions/compile';
import { readTest } from '../expressions/condition';
import { Keys } from '../source/keys';
import { below, type Node } from '../source/outline';
import { inlineItems, readName } from '../source/scalars';

export interface Call {
  type: 'call';
  tool: Name;
  args: Assignment[];
  /** Arguments written without a name, in the order of the tool's parameters. */
  positional: Expression[];
  /** Without one, the result's top-level fields become variables. */
  as?: Name;
  when?: Expression;
}

/** Reads `tool` or `tool(a: x, b)`, with `WITH`, `AS` and `WHEN` below it. `beside` holds keys written at its own depth. */
export function readCall(node: Node, report: Report, beside: Node[] = []): Call {
  const [, name = node.value, list = ''] = /^([^(]*)\((.*)\)$/s.exec(node.value) ?? [];
  const keys = new Keys([...below(node), ...beside], report, 'a CALL');
  const line = { ...node, children: [], siblings: [] };
  const inline = inlineItems({
    ...line,
    value: `[${list}]`,
    valueRange: { ...node.valueRange, column: node.valueRange.column + name.length },
  });
  const isNamed = (item: Node): boolean =>
    item.key !== undefined || /^[\p{L}\p{N}_]+\s*=(?!=)/u.test(item.text);
  const call: Call = {
    type: 'call',
    tool: readName({ ...line, value: name.trim() }, report),
    args: [
      ...inline.filter(isNamed).flatMap((item) => readAssignment(item, report)),
      ...keys.gather(readAssignments, 'WITH'),
    ],
    positional: inline
      .filter((item) => !isNamed(item))
      .map(({ text, range }) => compileValue(text, range, report)),
    as: keys.read(readName, 'AS'),
    when: keys.read(readTest(), 'WHEN'),
  };
  keys.done();
  return call;
}
