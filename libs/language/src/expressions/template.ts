import type { Range, Report } from '../diagnostic';
import type { Reader } from '../source/keys';
import { readText } from '../source/scalars';
import { compileExpression, type Expression } from './compile';
import { parseExpression } from './parse';
import { ExpressionSyntaxError } from './tokens';
import { textOf, type Scope } from './values';

export interface Template {
  source: string;
  range: Range;
  reads: string[];
  /** Inserted text is never scanned again, so a customer's `{{ }}` stays text. */
  render(scope: Scope): string;
}

function placeholderOf(source: string, range: Range, report: Report): Expression | string {
  const ast = parseExpression(source);
  if (!(ast instanceof ExpressionSyntaxError)) return compileExpression(ast, source, range, report);
  report.error(
    'INVALID_TEMPLATE',
    range,
    `{{${source}}} cannot be read: ${ast.message}.`,
    'Write a variable between the braces, such as {{order_id}}.',
  );
  return '';
}

export function compileTemplate(source: string, range: Range, report: Report): Template {
  const parts = source
    .split(/\{\{((?:(?!\{\{).)*?)\}\}/s)
    .map((part, index) => (index % 2 ? placeholderOf(part, range, report) : part));
  if (parts.some((part) => typeof part === 'string' && part.includes('{{'))) {
    report.warn(
      'INVALID_TEMPLATE',
      range,
      'A {{ has no closing }}, so the customer would see it.',
      'Close the placeholder.',
    );
  }
  return {
    source,
    range,
    reads: parts.flatMap((part) => (typeof part === 'string' ? [] : part.reads)),
    render: (scope) =>
      parts.reduce<string>(
        (text, part) => text + (typeof part === 'string' ? part : textOf(part.evaluate(scope))),
        '',
      ),
  };
}

export const readTemplate: Reader<Template> = (node, report) =>
  compileTemplate(readText(node, report), node.valueRange, report);
