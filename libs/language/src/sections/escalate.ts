import { Priority } from '@handback/contracts';
import { didYouMean, partOf, type Name, type Range, type Report } from '../diagnostic';
import { readAssignments, type Assignment } from '../expressions/assignment';
import { readCondition, type Condition } from '../expressions/condition';
import { Keys, type Reader } from '../source/keys';
import { entryOf, type Node } from '../source/outline';
import { itemsOf, readName, readText, readTexts, wholeOf } from '../source/scalars';
import { readRouting, type DeskRoute } from './desk-routing';
import { readHumanRule, type HumanRule } from './on-human-complete';

export const MIN_REASON_LENGTH = 5;

export interface Trigger {
  when: Condition;
  reason: string;
  priority: Priority;
  tags: string[];
  set: Assignment[];
}

/** The `ESCALATE` section. */
export interface Escalation {
  range: Range;
  triggers: Trigger[];
  context: Name[];
  /** Absent without `routing`. A single map is one route with no id. */
  routes?: DeskRoute[];
  onHumanComplete: HumanRule[];
  /** `on_human_complete` has entries, even if none of them can hold. */
  pauses: boolean;
  connectorAction?: Name;
}

const readPriority: Reader<Priority | undefined> = (node, report) => {
  const text = readText(node, report).toLowerCase();
  if (/^-?\d+$/.test(text)) return Priority.options[Math.min(Math.max(Number(text), 0), 3)];
  const { data } = Priority.safeParse(text);
  if (!data)
    report.warn(
      'W351',
      node.valueRange,
      `"${text}" is not a priority, so medium is used.`,
      didYouMean(text, Priority.options) ?? 'Use low, medium, high or critical.',
    );
  return data;
};

const readReason: Reader<string> = (node, report) => {
  const reason = readText(node, report);
  if (reason.trim().length < MIN_REASON_LENGTH)
    report.error(
      'INVALID_ESCALATION_REASON',
      node.valueRange,
      `A reason has at least ${MIN_REASON_LENGTH} characters, or the escalation is refused.`,
      'Tell the person why they are needed.',
    );
  return reason;
};

const readWhen: Reader<Condition> = (node, report) => {
  const when = readCondition(node, report);
  if (node.key !== 'WHEN')
    report.warn(
      'W355',
      node.range,
      `Handback reads "${node.key}" as WHEN; Kore.ai's runtime drops this trigger.`,
      'Write WHEN.',
    );
  if (when.prose && !when.test && /\bin\b/.test(when.prose))
    report.warn(
      'NOT_PORTABLE',
      when.range,
      `Handback reads this as plain words; Kore.ai's runtime takes its "in" for an operator.`,
      'Say it without the word "in".',
    );
  return when;
};

function readTrigger(item: Node, report: Report): Trigger[] {
  const keys = new Keys(entryOf(item), report, 'a trigger');
  const when = keys.require(readWhen, item.range, 'WHEN');
  const trigger = {
    reason: keys.require(readReason, item.range, 'REASON') ?? '',
    priority: keys.read(readPriority, 'PRIORITY') ?? 'medium',
    tags: keys.gather(readTexts, 'TAGS'),
    set: keys.gather(readAssignments, 'SET'),
  };
  keys.notRun('GENESYS_SIP_HEADERS');
  keys.done();
  return when ? [{ ...trigger, when }] : [];
}

function readContextName(item: Node, report: Report): Name {
  if (!item.key) return readName(wholeOf(item), report);
  const name = /^name$/i.test(item.key)
    ? readName({ ...item, children: [] }, report)
    : { text: item.key, range: partOf(item.range, 0, item.key.length) };
  report.warn(
    'W357',
    item.range,
    `context_for_human lists names, so only "${name.text}" is read here.`,
    `Write "- ${name.text}".`,
  );
  return name;
}

export function readEscalation(sections: Node[], report: Report): Escalation | undefined {
  const [first] = sections;
  if (!first) return undefined;
  const lines = sections.flatMap(itemsOf);
  const keys = new Keys(
    lines.filter(({ dash }) => !dash),
    report,
    'ESCALATE',
  );
  const listed = keys
    .all('triggers')
    .flatMap((node) => (node.children[0]?.dash === false ? node : itemsOf(node)));
  const unlisted = lines.filter(({ dash }) => dash);
  for (const { range } of unlisted)
    report.warn('NOT_PORTABLE', range, 'Handback reads this as a trigger.', 'Put it under "triggers:".');
  const rules = keys.gather(itemsOf, 'on_human_complete');
  const escalation = {
    range: first.range,
    triggers: [...unlisted, ...listed].flatMap((item) => readTrigger(item, report)),
    context: keys.gather(itemsOf, 'context_for_human').map((item) => readContextName(item, report)),
    routes: keys.read(readRouting, 'routing'),
    onHumanComplete: rules.flatMap((item) => readHumanRule(item, report)),
    pauses: rules.length > 0,
    connectorAction: keys.read(readName, 'CONNECTOR_ACTION'),
  };
  keys.done();
  return escalation;
}
