import type { BinaryOperator, UnaryOperator } from './ast';
import { bounded } from './limits';
import { matchesPattern } from './pattern';
import { areEqual, EvaluationError, isMap, isTruthy, numberOf, textOf, type Value } from './values';

type Operand = Value | undefined;
type Binary = (left: Operand, right: Operand) => Value;

function magnitudeOf(value: Operand): number | undefined {
  if (typeof value === 'boolean') return Number(value);
  return Array.isArray(value) ? value.length : numberOf(value);
}

/** An unset side orders with nothing, so `amount <= 1000` waits for the amount. */
const ordering =
  (holds: (a: number | string, b: number | string) => boolean): Binary =>
  (left, right) => {
    const [a, b] = [magnitudeOf(left), magnitudeOf(right)];
    if (a !== undefined && b !== undefined) return holds(a, b);
    return a === b && typeof left === 'string' && typeof right === 'string' && holds(left, right);
  };

const arithmetic =
  (compute: (a: number, b: number) => number): Binary =>
  (left, right) => {
    const result = compute(numberOf(left) ?? NaN, numberOf(right) ?? NaN);
    if (!Number.isFinite(result)) throw new EvaluationError('The result is not a number.');
    return result;
  };

const textual =
  (test: (text: string, part: string) => boolean): Binary =>
  (left, right) =>
    left != null && right != null && test(textOf(left), textOf(right));

const containsText = textual((text, part) => text.includes(part));
const add = arithmetic((a, b) => a + b);

function contains(whole: Operand, part: Operand): Value {
  if (Array.isArray(whole)) return whole.some((item) => areEqual(item, part));
  return isMap(whole) ? Object.hasOwn(whole, textOf(part)) : containsText(whole, part);
}

export const BINARY: Record<Exclude<BinaryOperator, 'AND' | 'OR'>, Binary> = {
  '==': areEqual,
  '!=': (left, right) => !areEqual(left, right),
  '<': ordering((a, b) => a < b),
  '<=': ordering((a, b) => a <= b),
  '>': ordering((a, b) => a > b),
  '>=': ordering((a, b) => a >= b),
  IN: (left, right) => contains(right, left),
  'NOT IN': (left, right) => !contains(right, left),
  contains,
  matches: textual(matchesPattern),
  startsWith: textual((text, part) => text.startsWith(part)),
  endsWith: textual((text, part) => text.endsWith(part)),
  '+': (left, right) =>
    typeof left === 'string' && typeof right === 'string' ? bounded(left + right) : add(left, right),
  '-': arithmetic((a, b) => a - b),
  '*': arithmetic((a, b) => a * b),
  '/': arithmetic((a, b) => a / b),
  '%': arithmetic((a, b) => a % b),
};

export const UNARY: Record<UnaryOperator, (operand: Operand) => Value> = {
  NOT: (operand) => !isTruthy(operand),
  '-': (operand) => BINARY['-'](0, operand),
  'IS SET': (operand) => operand != null,
  'IS NOT SET': (operand) => operand == null,
  is_number: (operand) => numberOf(operand) !== undefined,
};
