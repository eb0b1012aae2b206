import { Report, startOf } from '../diagnostic';
import { nodesOf, pathsOf, type Ast } from '../expressions/ast';
import { compileExpression, holds } from '../expressions/compile';
import type { Value } from '../expressions/values';
import { rootOf } from '../names';

/** What is known of a variable: its value, which is `undefined` while it is unset, or only that it has one. */
export type Known = { value: Value | undefined } | 'set';

export const UNSET: Known = { value: undefined };

export const isOfMessage = (path: string): boolean =>
  ['intent', 'input', 'turn_input'].includes(rootOf(path));

export const joinedBy = (operator: 'AND' | 'OR', ast: Ast): Ast[] =>
  ast.type === 'binary' && ast.operator === operator
    ? [...joinedBy(operator, ast.left), ...joinedBy(operator, ast.right)]
    : [ast];

export const literalOf = (ast: Ast): Known => (ast.type === 'literal' ? { value: ast.value } : 'set');

/** A value that is written out in full: no template, and not `null`. */
export const constantOf = (ast: Ast): Value | undefined =>
  ast.type === 'literal' && ast.value !== null && !String(ast.value).includes('{{') ? ast.value : undefined;

/** Whether a condition holds, given what is known. Undefined where that does not settle it. */
export function verdictOf(ast: Ast, know: (path: string) => Known | undefined): boolean | undefined {
  if (ast.type === 'binary' && (ast.operator === 'AND' || ast.operator === 'OR')) {
    const settles = ast.operator === 'OR';
    const sides = [verdictOf(ast.left, know), verdictOf(ast.right, know)];
    return sides.includes(settles) ? settles : sides.includes(undefined) ? undefined : !settles;
  }
  if (ast.type === 'unary' && ast.operator === 'NOT') {
    const inner = verdictOf(ast.operand, know);
    return inner === undefined ? undefined : !inner;
  }
  if (ast.type === 'unary' && ast.operand.type === 'path' && know(ast.operand.path.join('.')) === 'set')
    return ast.operator === 'IS SET' ? true : ast.operator === 'IS NOT SET' ? false : undefined;
  // A call may read the clock.
  if (nodesOf(ast).some(({ type }) => type === 'call')) return undefined;
  if (pathsOf(ast).some((path) => typeof know(path) !== 'object')) return undefined;
  return holds(compileExpression(ast, '', startOf(''), new Report()), {
    now: () => 0,
    random: () => 0,
    read: (path) => (know(path.join('.')) as Exclude<Known, 'set'>).value,
  });
}

/** `path operator literal`, or `path IN [literals]`. */
export function comparisonIn(ast: Ast): { path: string; operator: string; values: Value[] } | undefined {
  if (ast.type !== 'binary' || ast.left.type !== 'path') return undefined;
  const items = ast.right.type === 'list' ? ast.right.items : [ast.right];
  const values = items.flatMap((item) => (item.type === 'literal' ? [item.value] : []));
  return values.length === items.length
    ? { path: ast.left.path.join('.'), operator: ast.operator, values }
    : undefined;
}

function testImplies(premise: Ast, conclusion: Ast): boolean {
  if (JSON.stringify(premise) === JSON.stringify(conclusion)) return true;
  const given = comparisonIn(premise);
  if (!given) return false;
  const holdsAt = (value: Value): boolean =>
    verdictOf(conclusion, (path) => (path === given.path ? { value } : undefined)) === true;
  if (given.operator === '==' || given.operator === 'IN') return given.values.every(holdsAt);
  // `x > 500` implies `x > 100`: both bound x from the same side, and the second holds at the first's bound.
  const side = /^[<>]/.exec(given.operator)?.[0];
  return side !== undefined && comparisonIn(conclusion)?.operator[0] === side && given.values.every(holdsAt);
}

/** Past this many parts, two conditions are not compared. */
const MAX_PARTS = 32;

/** True only where `conclusion` is sure to hold whenever `premise` does. */
export function implies(premise: Ast, conclusion: Ast): boolean {
  const [facts, wanted] = [joinedBy('AND', premise), joinedBy('AND', conclusion)];
  if (facts.length + wanted.length > MAX_PARTS) return false;
  return wanted.every(
    (part) =>
      (part.type === 'literal' && part.value === true) ||
      facts.some(
        (fact) =>
          testImplies(fact, part) ||
          joinedBy('OR', fact).every((way) => joinedBy('OR', part).some((goal) => testImplies(way, goal))),
      ),
  );
}
