/** The parts of a step, in the order in which they run. These names are stored with sessions. */
export const STAGES = [
  'enter',
  'check',
  'announce',
  'gather',
  'recheck',
  'reason',
  'call',
  'result',
  'onSuccess',
  'onResult',
  'respond',
  'input',
  'then',
  'end',
] as const;

/** The last two are reached only by a jump. */
export type Stage = (typeof STAGES)[number] | 'onFail' | 'onInput';

/** The place of an action: its index, then for each branch around it the branch's and the next index. */
export type Path = number[];

/** Where a flow stands. A waiting step goes on from here and repeats nothing. */
export interface Cursor {
  step: string;
  stage: Stage;
  /** The action of this stage at which it paused. */
  path?: Path;
  /** A digression that paused, by its place among those that the step offers. */
  aside?: { index: number; path: Path };
  /** Messages that each step has spent without success. */
  attempts?: Record<string, number>;
}
