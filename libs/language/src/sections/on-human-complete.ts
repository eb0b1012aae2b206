import type { Name, Range, Report } from '../diagnostic';
import type { Node } from '../source/outline';
import { rawValue, wholeOf } from '../source/scalars';

/** One `on_human_complete` entry. With no `decision` it holds for all. */
export interface HumanRule {
  range: Range;
  decision?: string;
  /** It holds for every decision but that one. */
  negated?: boolean;
  action: 'continue' | 'complete' | 'handoff';
  target?: Name;
}

const ENTRY = /^(?:IF\b:?)?(.*?)(?::|\sTHEN:?)\s*(?:(CONTINUE|COMPLETE)|HANDOFF:?\s+(?:TO:?\s+)?(\w+))$/i;
const COMPARISON = /^decision\s*([=!])=\s*(?:"([^"]*)"|'([^']*)')$/;

/** Gives nothing for an entry that can never hold. */
export function readHumanRule(item: Node, report: Report): HumanRule[] {
  const { range } = item;
  const [, written, verb, target] = ENTRY.exec(rawValue(wholeOf(item))) ?? [];
  if (written === undefined) {
    report.error(
      'INVALID_ON_HUMAN_COMPLETE',
      range,
      'This is not an on_human_complete entry.',
      'Write IF decision == "approved": and then CONTINUE, COMPLETE or HANDOFF to an agent.',
    );
    return [];
  }
  const rule: HumanRule = target
    ? { range, action: 'handoff', target: { text: target, range } }
    : { range, action: verb?.toLowerCase() as HumanRule['action'] };
  const condition = written.trim();
  if (/^(always|\*|else)$/i.test(condition)) return [rule];
  const [, operator, double, single] = COMPARISON.exec(condition) ?? [];
  if (operator) return [{ ...rule, decision: double ?? single, negated: operator === '!' }];
  report.warn(
    'ON_HUMAN_COMPLETE_NEVER_MATCHES',
    range,
    `"${condition}" can never hold here, so this entry is never used.`,
    'Write decision == "approved", decision != "approved" or always.',
  );
  return [];
}
