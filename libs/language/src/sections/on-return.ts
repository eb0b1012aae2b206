import type { Name, Range, Report } from '../diagnostic';
import { readAssignments, type Assignment } from '../expressions/assignment';
import { readTemplate, type Template } from '../expressions/template';
import { Keys } from '../source/keys';
import type { Node } from '../source/outline';
import {
  itemsOf,
  readBoolean,
  readChoice,
  readName,
  readNames,
  readPairs,
  readText,
  type Pair,
} from '../source/scalars';

const RESUME_SOURCES = [
  'original_handoff_utterance',
  'latest_child_user_utterance',
  'latest_session_user_utterance',
  'forwarded_return_message',
] as const;

export type ResumeSource = (typeof RESUME_SOURCES)[number];
export type ReturnAction = 'continue' | 'resume_intent';

export interface OnReturn {
  range: Range;
  action?: ReturnAction;
  resumeWith?: ResumeSource;
  /** Absent: the child's gathered values return. Empty: nothing does. */
  map?: Pair[];
  set: Assignment[];
  clear: Name[];
  handler?: Name;
}

export interface ReturnHandler {
  name: Name;
  respond?: Template;
  clear: Name[];
  action?: ReturnAction;
}

const actionOf = (text: string): ReturnAction | undefined =>
  (['continue', 'resume_intent'] as const).find((action) => action === text.toLowerCase());

function readAction(node: Node, report: Report): ReturnAction {
  const text = readText(node, report);
  if (!actionOf(text)) {
    report.warn(
      'UNSUPPORTED_HANDOFF_ON_RETURN_ACTION',
      node.valueRange,
      `"${text}" is not a return action, so continue is used.`,
      'Write continue or resume_intent.',
    );
  }
  return actionOf(text) ?? 'continue';
}

export function readOnReturn(node: Node, report: Report): OnReturn {
  const { range } = node;
  if (node.value && !node.value.startsWith('{')) {
    const name = readName(node, report);
    const action = actionOf(name.text);
    return { range, action, handler: action ? undefined : name, set: [], clear: [] };
  }
  const keys = new Keys(itemsOf(node), report, 'ON_RETURN');
  const maps = keys.all('map');
  const onReturn = {
    range,
    action: keys.read(readAction, 'action'),
    resumeWith: keys.read(readChoice(RESUME_SOURCES), 'resume_with'),
    map: maps.length ? maps.flatMap((map) => readPairs(map, report)) : undefined,
    set: keys.gather(readAssignments, 'set'),
    clear: keys.gather(readNames, 'clear'),
    handler: keys.read(readName, 'handler'),
  };
  keys.done();
  return onReturn;
}

export function readReturnHandler(node: Node, report: Report): ReturnHandler {
  const keys = new Keys(node.children, report, 'a return handler');
  const respond = keys.read(readTemplate, 'RESPOND');
  const clear = keys.gather(readNames, 'CLEAR');
  const continues = keys.read(readBoolean, 'CONTINUE');
  const resumes = keys.read(readBoolean, 'RESUME_INTENT');
  keys.done();
  if (respond && resumes) {
    report.error(
      'HANDOFF_ON_RETURN_ACTION_AND_HANDLER',
      node.range,
      'A return handler cannot have both RESPOND and RESUME_INTENT.',
      "Keep one; the child's COMPLETE can do the talking.",
    );
  }
  const action = resumes ? 'resume_intent' : continues ? 'continue' : undefined;
  return { name: { text: node.key ?? node.text, range: node.range }, respond, clear, action };
}
