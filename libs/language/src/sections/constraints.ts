import type { Name, Range, Report } from '../diagnostic';
import type { Expression } from '../expressions/compile';
import { readTest } from '../expressions/condition';
import { readTemplate, type Template } from '../expressions/template';
import type { Target } from '../flow/target';
import { Keys, type Reader } from '../source/keys';
import { below, entryOf, type Node } from '../source/outline';
import { splitOutside } from '../source/quotes';
import {
  rawValue,
  readBoolean,
  readChoice,
  readName,
  readNames,
  readNumber,
  readText,
  verbOf,
} from '../source/scalars';
import { readField, type Field } from './gather';

/** What a broken rule does. With nothing set, it sends `constraint_blocked`. */
export interface OnFail {
  clear: Name[];
  respond?: Template;
  /** As they are asked for when the agent declares no field of that name. */
  collect: Field[];
  /** `THEN: continue`: the rule has had its say, and stops nothing. */
  continues?: boolean;
  then?: Exclude<Target, { type: 'complete' }> | { type: 'retry' };
}

export interface Constraint {
  range: Range;
  keyword: 'REQUIRE' | 'LIMIT' | 'RESTRICT' | 'WARN';
  test: Expression;
  gate?: Expression;
  /** A tool, or the agent's results. Absent: it holds throughout. */
  before?: Name | 'results';
  onFail: OnFail;
  maxRepeats?: number;
  onExhausted: OnFail;
}

const NOTHING: OnFail = { clear: [], collect: [] };

const escalation = (reason: string, range: Range): OnFail => ({
  ...NOTHING,
  then: { type: 'escalate', reason, priority: 'medium', range },
});

const readInline: Reader<OnFail> = (node, report) => {
  const { verb, argument } = verbOf(node);
  if (node.block || !verb || verb === 'TEMPLATE') return { ...NOTHING, respond: readTemplate(node, report) };
  if (verb === 'BLOCK' || verb === 'RESPOND')
    return { ...NOTHING, respond: argument.value ? readTemplate(argument, report) : undefined };
  if (verb === 'HANDOFF') return { ...NOTHING, then: { type: 'handoff', to: readName(argument, report) } };
  if (verb === 'GOTO') return { ...NOTHING, then: { type: 'goto', step: readName(argument, report) } };
  if (verb === 'ESCALATE') {
    const reason = readText(
      { ...argument, value: argument.value.replace(/^(with\s+)?reason:?\s*(?=")/i, '') },
      report,
    );
    return escalation(reason || 'A constraint was broken', node.range);
  }
  report.error(
    'INVALID_CONSTRAINT_ACTION',
    node.valueRange,
    'This is not an ON_FAIL action.',
    'Write "text" in quotes, BLOCK, HANDOFF Agent, GOTO step or ESCALATE.',
  );
  return NOTHING;
};

function readOnFail(node: Node, report: Report): Pick<Constraint, 'onFail'> & Partial<Constraint> {
  if (node.value) return { onFail: readInline(node, report) };
  const keys = new Keys(
    below(node).flatMap((line) => (line.dash ? entryOf(line) : line)),
    report,
    'ON_FAIL',
  );
  const step = keys.read(readName, 'GOTO');
  const retries = keys.read(readBoolean, 'RETRY');
  const passOn = keys.read(
    (line) => readInline({ ...line, value: line.text, valueRange: line.range }, report),
    'HANDOFF',
    'ESCALATE',
  );
  const onFail: OnFail = {
    clear: keys.gather(readNames, 'CLEAR'),
    respond: keys.read(readTemplate, 'RESPOND'),
    collect: keys.gather(readNames, 'COLLECT').map((name) => readField(name, [], report)),
    continues: keys.read(readChoice(['retry', 'continue']), 'THEN') === 'continue',
    then: passOn?.then ?? (step ? { type: 'goto', step } : retries ? { type: 'retry' } : undefined),
  };
  const maxRepeats = keys.read(readNumber, 'MAX_REPEATS');
  if (maxRepeats !== undefined && !(Number.isInteger(maxRepeats) && maxRepeats > 0))
    report.error(
      'INVALID_NUMBER',
      node.range,
      'MAX_REPEATS takes a whole number above zero.',
      'Write MAX_REPEATS: 2.',
    );
  const onExhausted = keys.read(readInline, 'ON_EXHAUSTED');
  keys.done();
  return { onFail, maxRepeats, ...(onExhausted && { onExhausted }) };
}

function readBefore(text: string, range: Range, report: Report): Constraint['before'] | null {
  const tool = /^(?:calling|tool)\s+(\w+)(?:\(\))?$/i.exec(text)?.[1];
  if (tool) return { text: tool, range };
  if (/^returning results?$/i.test(text)) return 'results';
  report.warn(
    'W824',
    range,
    `"BEFORE ${text}" is no moment that a rule is checked at, so this rule never runs.`,
    'Write BEFORE calling tool_name, or BEFORE returning results.',
  );
  return null;
}

const RULE = /^(REQUIRE|LIMIT|RESTRICT|WARN)(?::\s*|\s+)/;

function readRule(item: Node, report: Report): Constraint | [] {
  const { range } = item;
  const [lead, keyword] =
    RULE.exec(item.key ? item.text.replace(item.key, item.key.toUpperCase()) : item.text) ?? [];
  if (!lead) {
    report.warn(
      'PLAIN_CONSTRAINT_LIST_ITEMS',
      range,
      'This rule has no keyword, so nothing enforces it.',
      'Start it with REQUIRE, RESTRICT, LIMIT or WARN, or move it to LIMITATIONS.',
    );
    return [];
  }
  const whole = rawValue({
    ...item,
    value: item.block ? item.value : item.text.slice(lead.length),
    children: below(item).filter(({ key }) => !key),
  });
  // BEFORE and WHEN may follow the condition in either order.
  const [head = '', tail] = splitOutside(whole, ' BEFORE ');
  const [[condition = '', early], [target, late] = []] = [
    splitOutside(head, ' WHEN '),
    tail === undefined ? undefined : splitOutside(tail, ' WHEN '),
  ];
  const testOf = (value: string): Expression =>
    readTest()({ ...item, key: keyword, value, block: false, valueRange: range, children: [] }, report);
  const keys = new Keys(
    below(item).filter(({ key }) => key),
    report,
    'a constraint',
  );
  const inlineGate = early ?? late;
  const rule = {
    range,
    keyword: keyword as Constraint['keyword'],
    test: testOf(condition),
    gate: inlineGate === undefined ? keys.read(readTest(), 'WHEN') : testOf(inlineGate),
    onExhausted: escalation('A constraint was broken too often', range),
  };
  const failure = keys.read(readOnFail, 'ON_FAIL');
  keys.done();
  if (!failure && keyword !== 'WARN')
    report.warn(
      'CONSTRAINT_WITHOUT_ON_FAIL',
      range,
      'With no ON_FAIL, the customer gets a stock refusal.',
      'Add ON_FAIL: "why, and what to do".',
    );
  const before = target === undefined ? undefined : readBefore(target, range, report);
  return before === null ? [] : { ...rule, before, onFail: NOTHING, ...failure };
}

export const readConstraints = (items: Node[], report: Report): Constraint[] =>
  items.flatMap((item) => {
    if (item.dash || item.value || RULE.test(item.text)) return readRule(item, report);
    if (item.key?.toLowerCase() !== 'always')
      report.warn(
        'W823',
        item.range,
        `The label "${item.key}" means nothing: its rules always apply.`,
        'Limit a rule with WHEN or BEFORE.',
      );
    return readConstraints(item.children, report);
  });
