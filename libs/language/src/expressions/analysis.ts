import { childrenOf, nodesOf, pathsOf, type Ast } from './ast';
import { compileExpression, type Expression } from './compile';
import { Report } from '../diagnostic';
import { plainName } from './functions';
import { groupsOf } from './text-functions';
import { textOf, type Scope, type Values } from './values';

const ARITHMETIC = new Set(['+', '-', '*', '/', '%']);
/** Their result tells something about an argument, and holds no more of it than the author chose to show. */
const OPAQUE =
  /^(MASK|LENGTH|SIZE|HAS|IS_\w+|ARRAY_FIND_INDEX|OBJECT_KEYS|CONTAINS\w*|\w*MATCHES\w*|\w+WITH|\w+_COUNT)$/;

function flowingPaths(ast: Ast): string[] {
  if (ast.type === 'path') return [ast.path.join('.')];
  if (ast.type === 'choice') return [ast.yes, ast.no].flatMap(flowingPaths);
  if ((ast.type === 'unary' || ast.type === 'binary') && !ARITHMETIC.has(ast.operator)) return [];
  const name = ast.type === 'call' ? plainName(ast.name) : '';
  return OPAQUE.test(name)
    ? []
    : childrenOf(ast)
        .slice(name === 'IF' ? 1 : 0)
        .flatMap(flowingPaths);
}

/** The paths whose content can end up in the result, as against those that are only tested. */
export function sourcesOf({ ast, reads }: Expression): string[] {
  const spelt = pathsOf(ast);
  return [...flowingPaths(ast), ...reads.filter((path) => !spelt.includes(path))];
}

/** The paths that a condition expects may be missing: it tests them by `IS NOT SET`, `== null`, `!= true` or `!= false`. */
export const optionalPathsOf = ({ ast }: Expression): string[] =>
  nodesOf(ast).flatMap((node) => {
    if (node.type === 'unary') return node.operator === 'IS NOT SET' ? pathsOf(node.operand) : [];
    if (node.type !== 'binary') return [];
    const isAbsence = (side: Ast): boolean =>
      side.type === 'literal' &&
      (node.operator === '=='
        ? side.value === null
        : node.operator === '!=' && typeof side.value === 'boolean');
    return isAbsence(node.right) ? pathsOf(node.left) : isAbsence(node.left) ? pathsOf(node.right) : [];
  });

/** The groups of the first `matches` in a condition that finds something: the value of `match`. */
export function matchOf({ ast, source, range }: Expression, scope: Scope): Values | undefined {
  for (const node of nodesOf(ast)) {
    if (node.type !== 'binary' || node.operator !== 'matches') continue;
    const [text = '', pattern = ''] = [node.left, node.right].map((side) =>
      textOf(compileExpression(side, source, range, new Report()).evaluate(scope)),
    );
    const groups = groupsOf(text, pattern);
    if (groups) return groups;
  }
  return undefined;
}
