import type { Report } from '../diagnostic';
import { readAssignments, type Assignment } from '../expressions/assignment';
import type { Expression } from '../expressions/compile';
import { readTest } from '../expressions/condition';
import { readTemplate, type Template } from '../expressions/template';
import { Keys, type Reader } from '../source/keys';
import { entryOf, type Node } from '../source/outline';
import { readBoolean, readName } from '../source/scalars';

/** One `COMPLETE` entry. */
export interface Completion {
  when: Expression;
  respond?: Template;
  /** What a model is later shown in place of `respond`. */
  modelContext?: Template;
  set: Assignment[];
  /** False: the agent replies, and stays for the next request. */
  terminal: boolean;
  /** The name under which a snapshot of the agent's values is kept. */
  store?: string;
}

const readModelContext: Reader<Template> = (node, report) => {
  if (!node.block && /^($|\[|\{(?!\{))/.test(node.value) && !/^["']/.test(node.children[0]?.text ?? ''))
    report.error(
      'MODEL_CONTEXT_INVALID',
      node.range,
      'The MODEL_CONTEXT of a reply is one text.',
      'Write it in quotes, on this line.',
    );
  return readTemplate(node, report);
};

export function readCompletion(item: Node, report: Report): Completion | undefined {
  const keys = new Keys(entryOf(item), report, 'a COMPLETE entry');
  const when = keys.require(readTest('PLAIN_ENGLISH_COMPLETE_WHEN'), item.range, 'WHEN');
  const respond = keys.read(readTemplate, 'RESPOND');
  const set = keys.gather(readAssignments, 'SET');
  const modelContext = keys.read(readModelContext, 'MODEL_CONTEXT');
  const terminal = keys.read(readBoolean, 'TERMINAL') ?? true;
  const store = keys.read(readName, 'STORE')?.text;
  keys.notRun('VOICE', 'RICH_CONTENT', 'FORMATS', 'ACTIONS');
  keys.done('W360');
  return when && { when, terminal, store, respond, modelContext, set };
}
