import { actionsOfFlow, derived, type Agent, type Flow, type Route, type Step } from '@handback/language';
import type { Cause } from '../agent-turn';
import { deadEnd } from '../dead-end';
import type { Steps } from '../effect';
import type { Collected } from '../gather/collect';
import { takeRoute } from '../handoff/routes';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';
import type { Exit } from './actions';
import type { Cursor, Stage } from './cursor';

/** One stretch of a flow: from a message or a return, to the next wait. */
export interface FlowTurn {
  turn: Turn;
  frame: Frame;
  flow: Flow;
  cursor: Cursor;
  cause: Cause;
  /** The message that set it going. */
  utterance?: Utterance;
  /** That message, until a question or a transition has used it up. */
  input?: Utterance;
  /** What that message did for the step's fields. */
  collected?: Collected;
  /** That message answered the question of the step that was waiting. */
  answeredQuestion?: boolean;
  /** The step was entered from an `ON_INPUT` branch. */
  viaInput?: boolean;
  /** A stage has finished in this stretch. */
  moved?: boolean;
  /** How much had been said when it began. */
  saidBefore: number;
}

/** What follows a stage: the next one, another one, nothing more in this turn, or a way out of the step. */
export type Move = undefined | Stage | 'wait' | Exit;

export type RunStage = (run: FlowTurn, step: Step) => Steps<Move> | Move;

/** The agents that a flow's own actions name. Their entries fire from there, and not by themselves. */
export const scriptedTargets = derived(
  (agent: Agent): ReadonlySet<string> =>
    new Set(
      actionsOfFlow(agent.flow).flatMap((action) =>
        action.type === 'handoff' || action.type === 'delegate' ? action.to.text : [],
      ),
    ),
);

/** After a return only one-way routes are tried, so that the child is not called straight back. */
export function* takeFlowRoute(
  { turn, frame, cause }: Pick<FlowTurn, 'turn' | 'frame' | 'cause'>,
  utterance?: Utterance,
): Steps<boolean> {
  const scripted = scriptedTargets(turn.agentOf(frame));
  return yield* takeRoute(
    turn,
    frame,
    utterance,
    ({ to, returns }: Route) => !scripted.has(to.text) && !(returns && cause === 'resume'),
  );
}

/** Ends the stretch where it stands, with a built-in line if the customer would otherwise hear nothing. */
export function* rest({ turn, frame, cause, collected, saidBefore }: FlowTurn): Steps<Move> {
  const isSilent = cause === 'resume' ? !turn.hasReplied : turn.said.length === saidBefore;
  if (isSilent)
    yield* deadEnd(
      turn,
      frame,
      'nothing_to_say',
      cause === 'message' && !collected?.answered ? collected?.understanding : undefined,
    );
  return 'wait';
}

/** Counts a message that got the step nowhere. Gives `ON_EXHAUSTED` once it has had `MAX_ATTEMPTS`. */
export function spendAttempt(
  { turn, frame, cursor, cause }: FlowTurn,
  { name, attempts }: Step,
): Exit | undefined {
  if (!attempts || cause !== 'message') return undefined;
  const spent = (cursor.attempts?.[name.text] ?? 0) + 1;
  cursor.attempts = { ...cursor.attempts, [name.text]: spent };
  if (spent < attempts.max) return undefined;
  delete cursor.attempts[name.text];
  cursor.stage = 'end';
  turn.trace(frame, 'flow_step_attempts_exhausted', { step: name.text, attempts: spent });
  return attempts.onExhausted;
}
