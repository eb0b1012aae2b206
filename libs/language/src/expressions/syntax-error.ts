import type { Range, Report } from '../diagnostic';
import type { Ast } from './ast';
import type { ExpressionSyntaxError } from './tokens';

/** Reports the error at its place, and gives a stand-in so that reading can go on. */
export function reportSyntax(error: ExpressionSyntaxError, range: Range, report: Report): Ast {
  const offset = Math.max(0, Math.min(error.offset, range.length - 1));
  report.error(
    'INVALID_CEL_SYNTAX',
    { ...range, column: range.column + offset, length: 1 },
    `This expression cannot be read: ${error.message}.`,
    error.hint ?? 'Put text in double quotes, and an operator between values.',
  );
  return { type: 'literal', value: null };
}
