import { didYouMean, type Name, type Range, type Report } from '../diagnostic';
import type { Reader } from '../source/keys';
import type { Node } from '../source/outline';
import { readName, verbOf } from '../source/scalars';

const PRIORITIES = ['low', 'medium', 'high', 'critical'] as const;
const MIN_REASON_LENGTH = 5;

/** Where control goes from a step. */
export type Target =
  | { type: 'goto'; step: Name }
  | { type: 'complete' }
  | { type: 'handoff'; to: Name }
  | { type: 'escalate'; reason: string; priority: (typeof PRIORITIES)[number]; range: Range };

export const placeOfTarget = (target: Extract<Target, { type: 'handoff' | 'escalate' }>): Range =>
  target.type === 'handoff' ? target.to.range : target.range;

const ESCALATION =
  /^(?:(?:with\s+)?reason:?\s*)?(?:"([^"]*)"|'([^']*)')?\s*(?:(?:with\s+)?priority:?\s*"?(\w+)"?)?$/i;

export function readEscalation({ value, valueRange: range }: Node, report: Report): Target {
  const match = ESCALATION.exec(value);
  const reason = match?.[1] ?? match?.[2] ?? 'Escalated via flow step transition';
  const level = (match?.[3] ?? 'medium').toLowerCase();
  const priority = PRIORITIES.find((known) => known === level);
  if (!match)
    report.error(
      'INVALID_ESCALATION_TARGET',
      range,
      'This escalation cannot be read.',
      'Write ESCALATE WITH REASON: "why" PRIORITY: high.',
    );
  if (!priority)
    report.error(
      'INVALID_ESCALATION_PRIORITY',
      range,
      `"${level}" is not a priority.`,
      didYouMean(level, PRIORITIES) ?? `Use one of: ${PRIORITIES.join(', ')}.`,
    );
  if (reason.length < MIN_REASON_LENGTH)
    report.error(
      'INVALID_ESCALATION_REASON',
      range,
      `A reason has at least ${MIN_REASON_LENGTH} characters.`,
      'Say why a person is needed.',
    );
  return { type: 'escalate', reason, priority: priority ?? 'medium', range };
}

/** In lower case, `complete` and `escalate` are read as steps here: a flow may have steps of those names. */
export const readTarget: Reader<Target> = (node, report) => {
  const { verb, argument } = verbOf(node);
  if (node.value === 'COMPLETE') return { type: 'complete' };
  if (verb === 'ESCALATE' && (argument.value || node.value === verb)) return readEscalation(argument, report);
  if (verb === 'HANDOFF' && argument.value)
    return {
      type: 'handoff',
      to: readName({ ...argument, value: argument.value.replace(/^to\s+/i, '') }, report),
    };
  return { type: 'goto', step: readName(verb === 'GOTO' && argument.value ? argument : node, report) };
};
