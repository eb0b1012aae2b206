import type { Name, Report } from '../diagnostic';
import type { Expression } from '../expressions/compile';
import { readTest } from '../expressions/condition';
import { readTemplate, type Template } from '../expressions/template';
import { Keys } from '../source/keys';
import { below, entryOf, type Node } from '../source/outline';
import { readChoice, readNumber, readText } from '../source/scalars';

const KINDS = ['input', 'output', 'tool_input', 'tool_output', 'handoff'] as const;
const ACTIONS = ['block', 'warn', 'redact', 'fix', 'filter', 'reask', 'escalate'] as const;
const FIXES = ['truncate', 'strip_html', 'redact_pii', 'normalize', 'custom'] as const;

export type GuardrailKind = (typeof KINDS)[number];

export interface Guardrail {
  name: Name;
  kinds: GuardrailKind[];
  /** It describes the violation: the guardrail fires when it is true. */
  check?: Expression;
  llmCheck?: string;
  action: (typeof ACTIONS)[number];
  message?: Template;
  priority: number;
  fix?: (typeof FIXES)[number];
  maxReasks: number;
  exhaustedMessage?: Template;
}

function readGuardrail(item: Node, report: Report): Guardrail | [] {
  const keys = new Keys(item.dash && item.value ? entryOf(item) : below(item), report, 'a guardrail');
  const name = { text: keys.read(readText, 'name') ?? item.key ?? item.text, range: item.range };
  const kind = keys.read(readChoice([...KINDS, 'both']), 'kind') ?? 'output';
  const guardrail: Guardrail = {
    name,
    kinds: kind === 'both' ? ['input', 'output'] : [kind],
    check: keys.read(readTest(), 'check'),
    llmCheck: keys.read(readText, 'llm_check'),
    action: keys.read(readChoice(ACTIONS), 'action') ?? 'warn',
    message: keys.read(readTemplate, 'message'),
    priority: keys.read(readNumber, 'priority') ?? 100,
    fix: keys.read(readChoice(FIXES), 'fix_strategy'),
    maxReasks: keys.read(readNumber, 'max_reasks') ?? 2,
    exhaustedMessage: keys.read(readTemplate, 'reask_exhausted_message'),
  };
  const scorer = keys.all('provider', 'category', 'threshold')[0];
  if (scorer) report.notRun(scorer.range, "a guardrail's external provider");
  keys.notRun('severity_actions', 'streaming', 'streaming_interval', 'fix_expression');
  keys.done();

  const { check, llmCheck, action, fix, maxReasks } = guardrail;
  if (!Number.isInteger(maxReasks) || maxReasks < 1 || maxReasks > 5)
    report.error(
      'INVALID_NUMBER',
      item.range,
      'max_reasks takes a whole number from 1 to 5.',
      'Write max_reasks: 2.',
    );
  if ((action === 'fix' && (!fix || fix === 'custom')) || (action === 'reask' && kind !== 'output'))
    report.warn(
      'GUARDRAIL_BLOCKS_INSTEAD',
      item.range,
      `${name.text} cannot ${action} here, so it blocks.`,
      action === 'fix'
        ? 'Set fix_strategy to truncate, strip_html or normalize.'
        : 'Use reask with kind: output.',
    );
  if (check || llmCheck) return guardrail;
  if (!scorer)
    report.error(
      'MISSING_KEY',
      item.range,
      `The guardrail ${name.text} checks nothing.`,
      'Add a "check:" or an "llm_check:" line.',
    );
  return [];
}

/** In the order that they run. */
export const readGuardrails = (items: Node[], report: Report): Guardrail[] =>
  items.flatMap((item) => readGuardrail(item, report)).sort((a, b) => a.priority - b.priority);
