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

/** A child that a step handed off to, and that came back without finishing. */
export interface Unfinished {
  /** The place of its route among the agent's. */
  route: number;
  /** It was declined, used up its retries or timed out, and the flow has yet to act on that. */
  gaveUp?: boolean;
}

/** Where a flow stands. A waiting step goes on from here and repeats nothing. */
export interface Cursor {
  step: string;
  stage: Stage;
  /** The action of this stage at which it paused. */
  path?: Path;
  /** A digression that paused, by its place among those that the step offers. */
  aside?: { index: number; path: Path };
  unfinished?: Unfinished;
  /** The step whose `ON_INPUT` led here, for as long as nothing has been called since. */
  choice?: string;
  /** Messages that each step has spent without success. */
  attempts?: Record<string, number>;
}
