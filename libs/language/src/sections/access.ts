import type { Name, Report } from '../diagnostic';
import type { Expression } from '../expressions/compile';
import { readTest } from '../expressions/condition';
import { rootOf } from '../names';
import { Keys, type Reader } from '../source/keys';
import { entryOf, type Node } from '../source/outline';
import { inlineItems, itemsOf, readChoice, readName } from '../source/scalars';

export interface Grant {
  path: Name;
  access: 'read' | 'readwrite';
}

/** What a route and a delegate entry share: when the target may be used, and the memory that it is shown. */
export interface Access {
  enabledWhen?: Expression;
  grants?: Grant[];
  /** How a channel should present the change of agent. It is passed on in the trace. */
  experienceMode?: string;
}

const OF_THE_MESSAGE = new Set([
  'intent',
  'input',
  'turn_input',
  'routing',
  'routing_intent',
  'source_route_intent',
  'previous_system_message_was_offer',
]);

const readEnabledWhen: Reader<Expression | undefined> = (node, report) => {
  if (!node.value && !node.children.length) {
    report.error(
      'ENABLED_WHEN_EMPTY',
      node.range,
      'ENABLED_WHEN has no condition.',
      'Give it one, or remove it.',
    );
    return undefined;
  }
  const test = readTest('ENABLED_WHEN_SEMANTIC_REFERENCE')(node, report);
  const path = test.reads.find((read) => OF_THE_MESSAGE.has(rootOf(read)));
  if (path)
    report.error(
      'ENABLED_WHEN_SEMANTIC_REFERENCE',
      node.valueRange,
      `ENABLED_WHEN does not see the customer's message, so it cannot read ${path}.`,
      'Move that test to WHEN.',
    );
  return test;
};

function readGrant(item: Node, report: Report): Grant | [] {
  const inline = item.text.startsWith('{');
  if (item.text && !item.key && !inline) return { path: readName(item, report), access: 'read' };
  const keys = new Keys(inline ? inlineItems(item) : entryOf(item), report, 'a memory grant');
  const path = keys.read(readName, 'path');
  const access =
    keys.read(readChoice(['read', 'readwrite'], 'INVALID_HANDOFF_MEMORY_GRANT_ACCESS'), 'access') ?? 'read';
  keys.done();
  if (!path)
    report.error(
      'INVALID_HANDOFF_MEMORY_GRANT',
      item.range,
      'This grant names no path.',
      'Write "- path: user.tier".',
    );
  return path ? { path, access } : [];
}

export function readAccess(keys: Keys, report: Report): Access {
  for (const { range } of keys.all('grant_memory'))
    report.error(
      'E322',
      range,
      'grant_memory is retired.',
      'Write memory_grants, with a path and an access for each.',
    );
  return {
    enabledWhen: keys.read(readEnabledWhen, 'ENABLED_WHEN'),
    grants: keys.gather(itemsOf, 'memory_grants').flatMap((item) => readGrant(item, report)),
    experienceMode: keys.read(
      readChoice(['shared_voice_handoff', 'visible_handoff', 'silent_delegate', 'human_escalation']),
      'EXPERIENCE_MODE',
    ),
  };
}
