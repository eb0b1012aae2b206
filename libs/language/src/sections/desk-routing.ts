import type { Name, Range, Report } from '../diagnostic';
import type { Expression } from '../expressions/compile';
import { readTest } from '../expressions/condition';
import { readTemplate, type Template } from '../expressions/template';
import type { Value, Values } from '../expressions/values';
import { Keys, type Reader } from '../source/keys';
import { entryOf, type Node } from '../source/outline';
import { itemsOf, readChoice, readNumber, readText, readTexts, wholeOf } from '../source/scalars';

/** Where an escalation goes: the `routing` map, or one entry of its list. */
export interface DeskRoute {
  range: Range;
  /** Set in a list. */
  id?: string;
  /** Absent: always. */
  when?: Expression;
  connection?: Name;
  queue?: Template;
  skills: string[];
  priority?: number;
  postAgent?: 'return' | 'end';
  metadata: [key: string, value: Template][];
  /** Passed to the desk as written. */
  options: Values;
  /** Read only to be checked. */
  userInfo: Template[];
}

const OPTIONS = [
  ['sub_type'],
  ['named_agents'],
  ['named_agent_options'],
  ['agent_matching_conditions'],
  ['provider_config'],
  ['flow_policy', 'transfer_flow_policy'],
] as const;

const isNested = ({ value, block }: Node): boolean => !block && /^($|\[|\{(?!\{))/.test(value);

const readData: Reader<Value> = (node, report) => {
  if (!isNested(node))
    return /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(node.value)
      ? (JSON.parse(node.value) as Value)
      : readText(node, report);
  const items = itemsOf(node);
  const mapOf = (members: Node[]): Values =>
    Object.fromEntries(members.map((member) => [member.key ?? member.text, readData(member, report)]));
  if (items.every(({ key, dash }) => key && !dash)) return mapOf(items);
  return items.map((item) => (item.key ? mapOf(entryOf(item)) : readData(wholeOf(item), report)));
};

/** Reads a map of templates. The codes are for a value that is no map, and for a member that is no text. */
const readTemplates =
  (notMap: string, nested: string): Reader<[string, Template][]> =>
  (node, report) =>
    itemsOf(node).flatMap((item): [string, Template][] => {
      if (item.key && !item.dash && !isNested(item)) return [[item.key, readTemplate(item, report)]];
      if (item.key && !item.dash)
        report.error(nested, item.range, `${item.key} must be one text or number.`, 'Give each part a key.');
      else
        report.error(
          notMap,
          item.range,
          `${node.key} takes "key: value" lines.`,
          'Write order: "{{order_id}}".',
        );
      return [];
    });

function readUserInfo(keys: Keys, report: Report): Template[] {
  const [info, copy] = [keys.node('user_info'), keys.node('user_info_in_custom_data')];
  for (const node of [info, copy]) if (node) report.notRun(node.range, `SmartAssist's ${node.key}`);
  if (copy && !info)
    report.warn(
      'ESCALATE_ROUTING_USER_INFO_COPY_WITHOUT_USER_INFO',
      copy.range,
      'There is no user_info to copy.',
      'Remove this line.',
    );
  const read = readTemplates('ESCALATE_ROUTING_USER_INFO_NOT_MAP', 'ESCALATE_ROUTING_USER_INFO_NON_SCALAR');
  return info ? read(info, report).map(([, template]) => template) : [];
}

const readConnection: Reader<Name> = (node, report) => ({
  text: readText(node, report),
  range: node.valueRange,
});

function readDeskRoute(lines: Node[], range: Range, report: Report, index?: number): DeskRoute {
  const keys = new Keys(lines, report, 'routing');
  const when = keys.read(readTest('ESCALATE_ROUTING_WHEN_PROMPT_ONLY'), 'when');
  const route = {
    range,
    id: keys.read(readText, 'id') ?? (index === undefined ? undefined : `entry_${index}`),
    when: when?.ast.type === 'literal' && when.ast.value === true ? undefined : when,
    connection: keys.read(readConnection, 'connection'),
    queue: keys.read(readTemplate, 'queue'),
    skills: keys.gather(readTexts, 'skills'),
    priority: keys.read(readNumber, 'priority'),
    postAgent: keys.read(readChoice(['return', 'end']), 'post_agent'),
    metadata: keys.gather(readTemplates('INVALID_VALUE', 'INVALID_VALUE'), 'metadata'),
    options: Object.fromEntries(
      OPTIONS.flatMap((names) => keys.all(...names).map((node) => [names[0], readData(node, report)])),
    ),
    userInfo: readUserInfo(keys, report),
  };
  keys.notRun('voice', 'genesys_sip_headers', 'flow_policy_ref', 'transfer_flow_policy_ref');
  keys.notRun('skill_tags', 'priority_boost');
  keys.done();
  return route;
}

export const readRouting: Reader<DeskRoute[]> = (node, report) => {
  const items = itemsOf(node);
  if (!items.some(({ dash }) => dash)) return [readDeskRoute(items, node.range, report)];
  const routes = items.map((item, index) => readDeskRoute(entryOf(item), item.range, report, index));
  const fallback = routes.find(({ when }) => !when);
  if (fallback && fallback !== routes.at(-1))
    report.error(
      'ESCALATE_ROUTING_DEFAULT_NOT_LAST',
      fallback.range,
      'This route always holds, so the ones below it are never used.',
      'Keep one route without a condition, and put it last.',
    );
  return routes;
};
