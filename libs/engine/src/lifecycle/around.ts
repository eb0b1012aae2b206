import type { Cause } from '../agent-turn';
import type { Steps } from '../effect';
import { activeFrame, type Frame, type Utterance } from '../session';
import type { Turn } from '../turn';
import { takeDetour } from './detour';
import { guardInput } from './guarded';
import { runHook } from './hooks';

/** What precedes an agent's own work. Gives true when a guardrail has answered the message. */
export function* beforeAgent(turn: Turn, frame: Frame, cause: Cause, utterance?: Utterance): Steps<boolean> {
  if (cause === 'handoff' || frame.unready) yield* runHook(turn, frame, 'before_agent', utterance);
  if (!utterance || turn.heard.has(frame)) return false;
  turn.heard.add(frame);
  if (yield* guardInput(turn, frame, utterance)) return true;
  if (frame.lingers !== undefined) turn.lingered = { frame, entry: frame.lingers };
  frame.lingers = undefined;
  yield* runHook(turn, frame, 'before_turn', utterance);
  return false;
}

/** What follows the last agent of a turn. */
export function* afterAgents(turn: Turn): Steps {
  yield* takeDetour(turn);
  const frame = activeFrame(turn.session);
  if (turn.heard.size && turn.hasReplied) yield* runHook(turn, frame, 'after_turn', turn.utterance);
}
