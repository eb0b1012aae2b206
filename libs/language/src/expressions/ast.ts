export type BinaryOperator =
  | 'AND'
  | 'OR'
  | '=='
  | '!='
  | '<'
  | '<='
  | '>'
  | '>='
  | 'IN'
  | 'NOT IN'
  | 'contains'
  | 'matches'
  | 'startsWith'
  | 'endsWith'
  | '+'
  | '-'
  | '*'
  | '/'
  | '%';

export type UnaryOperator = 'NOT' | '-' | 'IS SET' | 'IS NOT SET' | 'is_number';

export type Ast =
  | { type: 'literal'; value: string | number | boolean | null }
  | { type: 'path'; path: string[] }
  | { type: 'member'; of: Ast; key: Ast }
  | { type: 'list'; items: Ast[] }
  | { type: 'map'; entries: [string, Ast][] }
  /** A method call has its receiver as the first argument. */
  | { type: 'call'; name: string; method: boolean; args: Ast[] }
  | { type: 'unary'; operator: UnaryOperator; operand: Ast }
  | { type: 'binary'; operator: BinaryOperator; left: Ast; right: Ast }
  | { type: 'choice'; test: Ast; yes: Ast; no: Ast };

export function childrenOf(ast: Ast): Ast[] {
  switch (ast.type) {
    case 'literal':
    case 'path':
      return [];
    case 'member':
      return [ast.of, ast.key];
    case 'list':
      return ast.items;
    case 'map':
      return ast.entries.map(([, value]) => value);
    case 'call':
      return ast.args;
    case 'unary':
      return [ast.operand];
    case 'binary':
      return [ast.left, ast.right];
    case 'choice':
      return [ast.test, ast.yes, ast.no];
  }
}

/** The node and everything under it. */
export function nodesOf(ast: Ast): Ast[] {
  const nodes = [ast];
  for (const node of nodes) nodes.push(...childrenOf(node));
  return nodes;
}

/** The dotted paths that an expression reads. */
export const pathsOf = (ast: Ast): string[] => [
  ...new Set(nodesOf(ast).flatMap((node) => (node.type === 'path' ? node.path.join('.') : []))),
];
