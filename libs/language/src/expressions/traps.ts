import { didYouMean, type Range, type Report } from '../diagnostic';
import { nodesOf, type Ast } from './ast';
import { builtIn, builtInNames, plainName, UNPUBLISHED } from './functions';
import { patternOf } from './pattern';

const TAKES_PATTERN = new Set(['REGEX_REPLACE', 'REGEX_EXTRACT', 'MATCHES_PATTERN', 'NOT_MATCHES_PATTERN']);

function reportCall(
  { name, method, args }: Extract<Ast, { type: 'call' }>,
  range: Range,
  report: Report,
): void {
  const [least, most] = builtIn(name, method) ?? [];
  if (least === undefined || most === undefined) {
    if (!method && UNPUBLISHED.has(plainName(name)))
      report.warn(
        'NOT_RUN',
        range,
        `Handback does not run ${name}(), whose algorithm is not published; it has no value, and makes a condition false.`,
        'Compare exactly, as in LOWER(TRIM(a)) == LOWER(b), test a pattern with matches, or call a tool.',
      );
    else
      report.warn(
        'CEL_CONDITION_UNRESOLVED_CALL',
        range,
        `${name}() is not a function that Handback runs, so this has no value.`,
        didYouMean(name, builtInNames(method)) ?? 'Check the spelling and the letter case.',
      );
  } else if (args.length < least || args.length > most) {
    const [from, to, given] = [least, most, args.length].map((count) => count - Number(method));
    const wanted = to === Infinity ? `${from} or more` : from === to ? from : `${from} to ${to}`;
    report.warn(
      'WRONG_ARGUMENT_COUNT',
      range,
      `${name}() is given ${given} and takes ${wanted}, so this has no value.`,
      'Check its arguments and the commas between them.',
    );
  }
}

function patternIn(node: Ast): Ast | undefined {
  if (node.type === 'binary') return node.operator === 'matches' ? node.right : undefined;
  if (node.type !== 'call') return undefined;
  return (node.method ? node.name === 'matches' : TAKES_PATTERN.has(plainName(node.name)))
    ? node.args[1]
    : undefined;
}

const METACHARACTER = /[\\^$.*+?()[\]{}|]/;

/** `a MATCHES b` tests a pattern, and `MATCHES(a, b)` is a likeness test. */
function reportMatchesMixUp(node: Ast, range: Range, report: Report): void {
  const isInfix = node.type === 'binary' && node.operator === 'matches';
  const isCall = node.type === 'call' && !node.method && plainName(node.name) === 'MATCHES';
  const second = isInfix ? node.right : isCall ? node.args[1] : undefined;
  if (second?.type !== 'literal' || typeof second.value !== 'string') return;
  if (isInfix && !METACHARACTER.test(second.value))
    report.warn(
      'MATCHES_INFIX_LITERAL_AMBIGUOUS',
      range,
      `As a pattern, "${second.value}" matches any text that contains it.`,
      'Write contains for that, or == for the whole text.',
    );
  if (isCall && METACHARACTER.test(second.value.replaceAll('.', '')))
    report.warn(
      'MATCHES_FUNCTION_REGEX_LITERAL',
      range,
      'MATCHES() compares two texts, and takes no pattern.',
      'Write text matches "pattern".',
    );
}

/** Reports what parses, and yet cannot mean what its author meant. */
export function reportTraps(ast: Ast, range: Range, report: Report): void {
  for (const node of nodesOf(ast)) {
    if (node.type === 'call') reportCall(node, range, report);
    // The environment holds the operator's secrets, and a conversation's values are shown to people and models.
    if (
      node.type === 'path' &&
      node.path.length > 1 &&
      ['env', 'config', 'secrets'].includes(node.path[0] ?? '')
    )
      report.warn(
        'NOT_RUN',
        range,
        `Handback reads ${node.path.join('.')} in a tool's binding only; here it has no value.`,
        "Pass it in the session's caller or variables, or declare it with an INITIAL value.",
      );
    const pattern = patternIn(node);
    reportMatchesMixUp(node, range, report);
    if (pattern?.type === 'literal' && typeof pattern.value === 'string' && !patternOf(pattern.value)) {
      report.warn(
        'CEL_MATCH_PATTERN_REJECTED',
        range,
        'This is not a pattern that RE2 accepts, so it matches nothing.',
        'Keep it under 500 characters, with no lookaround or backreferences.',
      );
    }
    if (
      node.type === 'binary' &&
      /^([=!]=|[<>]=?|IN|contains|matches|startsWith|endsWith)$/.test(node.operator) &&
      node.left.type === 'unary' &&
      node.left.operator === 'NOT'
    ) {
      report.warn(
        'NOT_BINDS_TIGHTLY',
        range,
        `NOT applies to the left side of ${node.operator} only.`,
        `Put the comparison in parentheses: NOT (a ${node.operator} b).`,
      );
    }
  }
}
