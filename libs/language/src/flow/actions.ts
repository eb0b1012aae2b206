import { didYouMean, type Name, type Report } from '../diagnostic';
import { readAssignments, type Assignment } from '../expressions/assignment';
import { readCondition, type Condition } from '../expressions/condition';
import { readTemplate, type Template } from '../expressions/template';
import { Keys, keyword, type Reader } from '../source/keys';
import { below, entryOf, type Node } from '../source/outline';
import {
  itemsOf,
  readBoolean,
  readName,
  readNames,
  readPairs,
  readText,
  verbOf,
  type Pair,
} from '../source/scalars';
import { readCall, type Call } from './call';
import { readEscalation, readTarget, type Target } from './target';

export interface Branch {
  /** Absent on `ELSE`. */
  when?: Condition;
  actions: Action[];
}

export interface DelegateCall {
  type: 'delegate';
  to: Name;
  /** Whether the actions after it run. */
  returns: boolean;
  /** From the fields of the delegate's result. */
  map: Pair[];
}

export type Action =
  | { type: 'set'; assignments: Assignment[] }
  | { type: 'clear'; names: Name[] }
  | { type: 'log'; message: Template; level: string }
  | { type: 'respond'; text: Template }
  | { type: 'branch'; branches: Branch[] }
  /** Asks the step's question again, or runs the step again. */
  | { type: 'resume' | 'retry' }
  | Call
  | DelegateCall
  | Target;

export const readLog: Reader<Action> = (node, report) => {
  if (node.value) return { type: 'log', message: readTemplate(node, report), level: 'info' };
  const keys = new Keys(below(node), report, 'LOG');
  const log = {
    message:
      keys.require(readTemplate, node.range, 'MESSAGE') ?? readTemplate({ ...node, children: [] }, report),
    level: keys.read(readText, 'LEVEL') ?? 'info',
  };
  keys.done();
  return { type: 'log', ...log };
};

function readDelegateCall(node: Node, report: Report, beside: Node[]): DelegateCall {
  const keys = new Keys([...node.children, ...beside], report, 'a DELEGATE action');
  const onReturn = new Keys(keys.gather(itemsOf, 'ON_RETURN'), report, 'ON_RETURN');
  const call = {
    to: readName({ ...node, children: [] }, report),
    returns: keys.read(readBoolean, 'RETURN') ?? false,
    map: onReturn.gather(readPairs, 'MAP'),
  };
  onReturn.done();
  keys.done();
  return { type: 'delegate', ...call };
}

/** `beside` holds the lines after an action that belong to it, however they were indented. */
type ActionReader = (node: Node, report: Report, beside: Node[]) => Action | Action[];

const flagged =
  (type: 'resume' | 'retry' | 'complete'): ActionReader =>
  (node, report) =>
    !node.value || readBoolean(node, report) ? { type } : [];

const READERS: Record<string, ActionReader> = {
  SET: (node, report) => ({ type: 'set', assignments: readAssignments(node, report) }),
  CLEAR: (node, report) => ({ type: 'clear', names: readNames(node, report) }),
  // A field is asked for again once it is unset.
  COLLECT: (node, report) => [{ type: 'clear', names: readNames(node, report) }],
  LOG: readLog,
  RESPOND: (node, report) => ({ type: 'respond', text: readTemplate(node, report) }),
  CALL: readCall,
  DELEGATE: readDelegateCall,
  DO: (node, report) => readActions(itemsOf(node), report),
  HANDOFF: (node, report) => ({ type: 'handoff', to: readName(node, report) }),
  ESCALATE: readEscalation,
  COMPLETE: flagged('complete'),
  RESUME: flagged('resume'),
  RETRY: flagged('retry'),
  GOTO: readTarget,
  THEN: readTarget,
  TRANSITION: readTarget,
};

const SUB_KEYS: Record<string, string[] | undefined> = {
  CALL: ['with', 'as'],
  DELEGATE: ['return', 'onreturn'],
};

const verbIn = (node: Node): string => (node.key ?? /^\w*/.exec(node.text)?.[0] ?? '').toUpperCase();

/** Whether nothing after this action can run. A handoff may come back. */
export const leaves = ({ type }: Action): boolean => ['goto', 'complete', 'resume', 'retry'].includes(type);

/** The keys of one block. Wherever its `THEN` is written, it is taken last. */
function readBlock(nodes: Node[], report: Report, code: string): Action[] {
  const actions: Action[] = [];
  for (let at = 0; at < nodes.length;) {
    const node = nodes[at++] as Node;
    const verb = verbIn(node);
    const from = at;
    while (SUB_KEYS[verb]?.includes(keyword(nodes[at]?.key ?? ''))) at++;
    const reader = Object.hasOwn(READERS, verb) ? READERS[verb] : undefined;
    if (reader)
      actions.push(
        ...[reader(node.key ? node : verbOf(node).argument, report, nodes.slice(from, at))].flat(),
      );
    else if (['VOICE', 'FORMATS', 'RICH_CONTENT', 'ACTIONS', 'MESSAGE_KEY', 'MODEL_CONTEXT'].includes(verb))
      report.notRun(node.range, verb);
    else
      report.error(
        code,
        node.range,
        `"${node.key ?? node.text}" is not an action.`,
        didYouMean(verb, Object.keys(READERS)) ?? `Use one of: ${Object.keys(READERS).join(', ')}.`,
      );
  }
  const isLast = (action: Action): boolean =>
    leaves(action) || action.type === 'handoff' || action.type === 'escalate';
  return [...actions.filter((action) => !isLast(action)), ...actions.filter(isLast)];
}

function readBranch(item: Node, report: Report, code: string): Branch {
  // Keys indented past the dash belong to the branch, even under `- ELSE:`.
  const keys = below(item).filter((node) => node.key || node.dash);
  const line = { ...item, children: item.children.filter((node) => !keys.includes(node)), siblings: [] };
  return {
    when: verbIn(item) === 'ELSE' ? undefined : readCondition(line, report),
    actions: readActions(keys, report, code),
  };
}

/** Reads a block of keys, a dash list of actions, or `- IF:` and `- ELSE:` branches. `code` reports an unknown action. */
export function readActions(nodes: Node[], report: Report, code = 'UNKNOWN_ACTION'): Action[] {
  const actions: Action[] = [];
  for (const node of nodes.filter((each) => each.dash || ['IF', 'ELSE'].includes(verbIn(each)))) {
    const last = actions.at(-1);
    if (['IF', 'CONDITION', 'ELSE'].includes(verbIn(node))) {
      const branch = readBranch(node, report, code);
      if (last?.type === 'branch' && last.branches.at(-1)?.when) last.branches.push(branch);
      else actions.push({ type: 'branch', branches: [branch] });
    } else {
      if (last && leaves(last))
        report.error(
          'E264',
          node.range,
          'This action can never run: the one before it leaves the step.',
          'Move it up, or remove it.',
        );
      actions.push(...readBlock(entryOf(node), report, code));
    }
  }
  return [
    ...actions,
    ...readBlock(
      nodes.filter((node) => !node.dash && !['IF', 'ELSE'].includes(verbIn(node))),
      report,
      code,
    ),
  ];
}

/** A key's value read as actions: a target on its own line, or a block below it. */
export const readActionBlock: Reader<Action[]> = (node, report) => {
  if (!node.value) return readActions(below(node), report);
  const { verb, argument } = verbOf(node);
  if (/^["']/.test(node.value) || (verb === 'RESPOND' && argument.value))
    return [{ type: 'respond', text: readTemplate(verb ? argument : node, report) }];
  return [readTarget(node, report)];
};

/** The actions, and those inside their branches. */
export const flatten = (actions: Action[]): Action[] =>
  actions.flatMap((action) =>
    action.type === 'branch'
      ? [action, ...action.branches.flatMap((branch) => flatten(branch.actions))]
      : action,
  );

/** The variables that actions write. */
export const writtenByActions = (actions: Action[]): Name[] =>
  flatten(actions).flatMap((action) => {
    if (action.type === 'set') return action.assignments.map(({ target }) => target);
    if (action.type === 'delegate') return action.map.map(({ right }) => right);
    return action.type === 'call' ? (action.as ?? []) : [];
  });
