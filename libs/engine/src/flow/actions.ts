import { holds, type Action, type Target } from '@handback/language';
import { conditionHolds } from '../conditions';
import { callDelegate } from '../delegate/delegate';
import type { Steps } from '../effect';
import { enforce } from '../lifecycle/constraints';
import { render, respond } from '../lines/lines';
import { keepMatch } from '../memory/match';
import { scopeOf, type ScopeOptions } from '../memory/scope';
import { assign, write } from '../memory/write';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import { runCall } from './call';
import type { Path } from './cursor';

/** Why actions stopped early. They pass no control on themselves, so the caller can note its place first. */
export type Exit =
  | Target
  | { type: 'resume' | 'retry' }
  /** A call waits for the customer's yes. */
  | { type: 'held' }
  | { type: 'failed'; error: { code: string; message: string } }
  /** A delegate without `RETURN: true` has run. */
  | { type: 'stop' }
  /** A failure has put the conversation in a person's hands. */
  | { type: 'flagged' };

export interface Ran {
  exit?: Exit;
  /** Where the exit was taken. */
  path?: Path;
  /** Whether an `IF` or an `ELSE` was taken. */
  branched?: boolean;
}

/** Ends the path of a call whose own `on_result` or `on_error` passed control on, so that it is not made again on return. */
export const [FAILED, SUCCEEDED] = [0, 1];

const FAILED_EARLIER: Exit = { type: 'failed', error: { code: 'tool_error', message: 'The call failed.' } };

function* runAction(
  turn: Turn,
  frame: Frame,
  action: Exclude<Action, { type: 'branch' }>,
  options: ScopeOptions,
): Steps<(Exit & { mark?: number }) | undefined> {
  // Going back to the choice would do this a second time.
  if (frame.flow && (action.type === 'call' || action.type === 'delegate')) frame.flow.choice = undefined;
  switch (action.type) {
    case 'set':
      assign(turn, frame, action.assignments, options);
      return undefined;
    case 'clear':
      for (const { text } of action.names) write(turn, frame, text, { value: undefined });
      return undefined;
    case 'log':
      turn.trace(frame, 'dsl_log', {
        level: action.level,
        message: render(turn, frame, action.message, options),
      });
      return undefined;
    case 'respond':
      if (yield* enforce(turn, frame, 'results')) return { type: 'held' };
      turn.trace(frame, 'dsl_respond', { step: frame.flow?.step });
      respond(turn, frame, action.text, options);
      return undefined;
    case 'call': {
      if (action.when && !frame.held && !holds(action.when, scopeOf(turn, frame, options))) return undefined;
      const outcome = yield* runCall(turn, frame, action, options);
      if (outcome === 'held') return { type: 'held' };
      if (outcome.exit) {
        if (turn.detour?.to === outcome.exit) turn.detour = undefined;
        return { ...outcome.exit, mark: outcome.ok ? SUCCEEDED : FAILED };
      }
      return outcome.ok ? undefined : { type: 'failed', error: outcome.error };
    }
    case 'delegate':
      if ((yield* callDelegate(turn, frame, action)).stopped) return { type: 'flagged' };
      return action.returns ? undefined : { type: 'stop' };
    default:
      return action;
  }
}

/** Runs actions in order. With `from`, it goes on after the one that exited there; a call there is taken up again. */
export function* runActions(
  turn: Turn,
  frame: Frame,
  actions: Action[],
  options: ScopeOptions = {},
  from?: Path,
): Steps<Ran> {
  const [first = 0, chosen, ...inner] = from ?? [];
  let branched = false;
  for (let at = first; at < actions.length; at++) {
    const action = actions[at] as Action;
    const isResumed = from !== undefined && at === first;
    if (action.type === 'branch') {
      const taken =
        (isResumed ? chosen : undefined) ??
        action.branches.findIndex(
          ({ when }) => !when || conditionHolds(turn, frame, when, options.utterance, options.locals),
        );
      const branch = action.branches[taken];
      if (!branch) continue;
      branched = true;
      if (!isResumed) keepMatch(turn, frame, branch.when, options);
      const { exit, path = [] } = yield* runActions(
        turn,
        frame,
        branch.actions,
        options,
        isResumed ? inner : undefined,
      );
      if (exit) return { exit, path: [at, taken, ...path], branched };
    } else if (!isResumed || (action.type === 'call' && chosen !== SUCCEEDED)) {
      const exit =
        isResumed && chosen === FAILED ? FAILED_EARLIER : yield* runAction(turn, frame, action, options);
      // Branches that follow a call are there to look at how it went.
      if (exit && !(exit.type === 'failed' && actions[at + 1]?.type === 'branch'))
        return { exit, path: 'mark' in exit ? [at, exit.mark as number] : [at], branched };
    }
  }
  return { branched };
}
