import type { Range, Report } from '../diagnostic';
import { pathsOf, type Ast } from './ast';
import { builtIn } from './functions';
import { bounded } from './limits';
import { BINARY, UNARY } from './operators';
import { reportTraps } from './traps';
import { EvaluationError, isTruthy, memberOf, textOf, type Scope, type Value } from './values';

type Evaluate = (scope: Scope) => Value | undefined;

/** Source that was compiled once and can be evaluated on every turn. */
export interface Expression {
  source: string;
  range: Range;
  ast: Ast;
  /** The dotted paths that it reads. */
  reads: string[];
  /** Gives undefined where the expression has no value. */
  evaluate: Evaluate;
}

/** Compiles a string literal; assignments use it to make quoted text a template. */
type CompileText = (text: string) => Evaluate;

function closureOf(ast: Ast, compileText?: CompileText): Evaluate {
  const inner = (child: Ast): Evaluate => closureOf(child, compileText);
  switch (ast.type) {
    case 'literal': {
      const { value } = ast;
      return compileText && typeof value === 'string' ? compileText(value) : () => value;
    }
    case 'path':
      return (scope) => scope.read(ast.path);
    case 'member': {
      const [of, key] = [inner(ast.of), inner(ast.key)];
      return (scope) => memberOf(of(scope), textOf(key(scope)));
    }
    case 'list': {
      const items = ast.items.map(inner);
      return (scope) => bounded(items.map((item) => item(scope) ?? null));
    }
    case 'map': {
      const entries = ast.entries.map(([key, value]) => [key, inner(value)] as const);
      return (scope) =>
        bounded(Object.fromEntries(entries.map(([key, value]) => [key, value(scope) ?? null])));
    }
    case 'call': {
      const [least = 0, most = 0, call] = builtIn(ast.name, ast.method) ?? [];
      const args = ast.args.map(inner);
      return (scope) => {
        if (!call || args.length < least || args.length > most)
          throw new EvaluationError(`${ast.name} cannot be called so.`);
        return call(
          args.map((arg) => arg(scope)),
          scope,
        );
      };
    }
    case 'unary': {
      const [apply, operand] = [UNARY[ast.operator], inner(ast.operand)];
      return (scope) => apply(operand(scope));
    }
    case 'binary': {
      const [left, right] = [inner(ast.left), inner(ast.right)];
      if (ast.operator === 'AND') return (scope) => isTruthy(left(scope)) && isTruthy(right(scope));
      if (ast.operator === 'OR') return (scope) => isTruthy(left(scope)) || isTruthy(right(scope));
      const apply = BINARY[ast.operator];
      return (scope) => apply(left(scope), right(scope));
    }
    case 'choice': {
      const [test, yes, no] = [inner(ast.test), inner(ast.yes), inner(ast.no)];
      return (scope) => (isTruthy(test(scope)) ? yes : no)(scope);
    }
  }
}

export function compileExpression(
  ast: Ast,
  source: string,
  range: Range,
  report: Report,
  compileText?: CompileText,
): Expression {
  reportTraps(ast, range, report);
  const closure = closureOf(ast, compileText);
  const evaluate: Evaluate = (scope) => {
    try {
      return closure(scope);
    } catch (error) {
      if (error instanceof EvaluationError) return undefined;
      throw error;
    }
  };
  return { source, range, ast, reads: pathsOf(ast), evaluate };
}

/** A condition that cannot be evaluated is false. */
export const holds = (expression: Expression, scope: Scope): boolean => isTruthy(expression.evaluate(scope));
