import type { Report } from '../diagnostic';
import { readAssignments } from '../expressions/assignment';
import type { Expression } from '../expressions/compile';
import { readTest } from '../expressions/condition';
import { readTemplate, type Template } from '../expressions/template';
import type { Action } from '../flow/actions';
import { Keys, type Reader } from '../source/keys';
import type { Node } from '../source/outline';
import { itemsOf, readBoolean } from '../source/scalars';
import { keysOf, readCalls, warnOfLooseWhen } from './start';

const HOOK_NAMES = ['before_agent', 'after_agent', 'before_turn', 'after_turn'] as const;

export type HookName = (typeof HOOK_NAMES)[number];

export interface Hook {
  /** `CALL`, then `SET`, then `RESPOND`. */
  actions: Action[];
  /** The first that holds is sent. */
  replies: { when: Expression; text: Template }[];
  /** A failure ends the turn. */
  critical: boolean;
}

export type Hooks = Partial<Record<HookName, Hook>>;

function readReply(node: Node, report: Report): Hook['replies'] {
  const nested = node.children.filter(({ key }) => key);
  if (!nested.length) {
    warnOfLooseWhen(node, report);
    return [];
  }
  const when = readTest()({ ...node, children: node.children.filter(({ key }) => !key) }, report);
  const keys = new Keys(nested, report, "a hook's WHEN");
  const text = keys.require(readTemplate, node.range, 'RESPOND');
  keys.done();
  return text ? [{ when, text }] : [];
}

/** In a dash list, what is indented under `- WHEN:` is its own. */
const lines = (node: Node): Node[] =>
  itemsOf(node).flatMap((item) =>
    item.key?.toUpperCase() === 'WHEN'
      ? { ...item, children: [...item.children, ...item.siblings] }
      : keysOf([item]),
  );

const readHook: Reader<Hook> = (node, report) => {
  const keys = new Keys(lines(node), report, `the hook ${node.key}`);
  const actions: Action[] = [
    ...readCalls(keys, report),
    { type: 'set', assignments: keys.gather(readAssignments, 'SET') },
    ...keys.all('RESPOND').map((line): Action => ({ type: 'respond', text: readTemplate(line, report) })),
  ];
  const hook = {
    actions,
    replies: keys.gather(readReply, 'WHEN'),
    critical: keys.read(readBoolean, 'critical') ?? false,
  };
  keys.notRun(
    'SET_INTERACTION_LANGUAGE',
    'CLEAR_INTERACTION_LANGUAGE',
    'VOICE',
    'FORMATS',
    'RICH_CONTENT',
    'ACTIONS',
  );
  keys.done();
  return hook;
};

export function readHooks(nodes: Node[], report: Report): Hooks {
  const keys = new Keys(nodes, report, 'HOOKS');
  const hooks: Hooks = Object.fromEntries(HOOK_NAMES.map((name) => [name, keys.read(readHook, name)]));
  keys.notRun('on_no_input_exhausted', 'on_caller_hold_limit');
  keys.done();
  return hooks;
}
