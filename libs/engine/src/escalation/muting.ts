import { rootOf, type Trigger } from '@handback/language';
import { readVariable } from '../memory/scope';
import type { Frame } from '../session';
import type { Turn } from '../turn';

const OF_THE_MESSAGE = new Set(['intent', 'input', 'turn_input']);

/** The lasting variables that a trigger reads. */
const variablesOf = ({ when }: Trigger): string[] =>
  when.test?.reads.filter((path) => !OF_THE_MESSAGE.has(rootOf(path))).sort() ?? [];

/** Whether it looks at what the customer has just said. */
export const readsMessage = (trigger: Trigger): boolean =>
  trigger.when.prose !== undefined || variablesOf(trigger).length !== trigger.when.test?.reads.length;

const snapshotOf = (turn: Turn, frame: Frame, paths: string[]): string =>
  JSON.stringify(paths.map((path) => readVariable(turn, frame, path)));

/**
 * Triggers on the very same variables, such as "over 5000" and "over 500", are rungs of one ladder and go quiet together.
 * One that also reads the message is about something else than its siblings.
 */
const keyOf = (trigger: Trigger): string =>
  readsMessage(trigger) ? `when ${trigger.when.source}` : variablesOf(trigger).join();

/** Keeps a settled trigger quiet until a variable that it reads changes. */
export function mute(turn: Turn, frame: Frame, trigger: Trigger): void {
  const paths = variablesOf(trigger);
  // Each message is a new value.
  if (!paths.length && readsMessage(trigger)) return;
  frame.muted = { ...frame.muted, [keyOf(trigger)]: snapshotOf(turn, frame, paths) };
}

export function isMuted(turn: Turn, frame: Frame, trigger: Trigger): boolean {
  if (!frame.muted) return false;
  const key = keyOf(trigger);
  if (frame.muted[key] === snapshotOf(turn, frame, variablesOf(trigger))) return true;
  delete frame.muted[key];
  return false;
}
