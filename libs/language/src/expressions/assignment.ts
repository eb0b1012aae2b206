import { partOf, type Name, type Range, type Report } from '../diagnostic';
import type { Reader } from '../source/keys';
import { below, type Node } from '../source/outline';
import { isPath, itemsOf, rawValue, wholeOf } from '../source/scalars';
import { compileExpression, type Expression } from './compile';
import { parseExpression } from './parse';
import { reportSyntax } from './syntax-error';
import { compileTemplate } from './template';
import { ExpressionSyntaxError } from './tokens';

export interface Assignment {
  target: Name;
  value: Expression;
}

/** A right-hand side: an expression in which quoted text is a template. */
export function compileValue(source: string, range: Range, report: Report): Expression {
  const parsed = parseExpression(source);
  const ast = parsed instanceof ExpressionSyntaxError ? reportSyntax(parsed, range, report) : parsed;
  const inserted: string[] = [];
  const expression = compileExpression(ast, source, range, report, (text) => {
    const template = compileTemplate(text, range, report);
    inserted.push(...template.reads);
    return (scope) => template.render(scope);
  });
  return { ...expression, reads: [...expression.reads, ...inserted] };
}

/** Spells an indented block as the list or map literal that it means. */
function literalOf(node: Node): string {
  if (node.block || node.value.startsWith('{{')) return `"${node.value.replace(/["\\]/g, '\\$&')}"`;
  const members = below(node);
  if (node.value || !members.length) return rawValue(node);
  if (members.every((member) => member.dash))
    return `[${members.map((item) => (item.key ? mapOf([{ ...item, siblings: [] }, ...item.siblings]) : literalOf(item))).join(', ')}]`;
  return mapOf(members);
}

const mapOf = (members: Node[]): string =>
  `{${members.map((member) => `"${member.key}": ${literalOf(member)}`).join(', ')}}`;

export const readValue: Reader<Expression> = (node, report) =>
  compileValue(literalOf(node), node.valueRange, report);

/** `name = value` or `name: value`. */
export function readAssignment(item: Node, report: Report): Assignment[] {
  const [lead, name = item.key] = /^([^\s=:]+)\s*=(?!=)\s*/.exec(item.text) ?? [];
  if (name === undefined || !isPath(name)) {
    report.error(
      'INVALID_ASSIGNMENT',
      item.range,
      `"${item.text}" is not an assignment.`,
      'Write name = value.',
    );
    return [];
  }
  const target = { text: name, range: partOf(item.range, 0, name.length) };
  if (lead === undefined) return [{ target, value: readValue(item, report) }];
  const value = item.text.slice(lead.length);
  // An item that runs over several lines has only its first line's place.
  const valueRange =
    value && item.range.length === item.text.length
      ? partOf(item.range, lead.length, value.length)
      : item.range;
  return [{ target, value: readValue({ ...wholeOf(item), value, valueRange }, report) }];
}

export const readAssignments: Reader<Assignment[]> = (node, report) =>
  itemsOf(node).flatMap((item) => readAssignment(item, report));
