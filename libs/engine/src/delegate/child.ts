import type { Program } from '@handback/language';
import { runAgent } from '../agent-turn';
import type { Steps } from '../effect';
import { guardReplies } from '../lifecycle/guarded';
import { openLedger, writesOf } from '../memory/persistent';
import { remember } from '../memory/remember';
import { hasFailed } from '../reasoning/model';
import { activeFrame, hasEnded, type Frame } from '../session';
import { Aborted, LoopLimit, Turn, type Host } from '../turn';
import type { DelegateResult, Errand } from './effect';

/** Why a child that has stopped has not finished, if it has not. It has nobody to wait for. */
function shortfallOf(turn: Turn): string | undefined {
  const { session, traced } = turn;
  const { asked, held, flow } = activeFrame(session);
  if (session.failures && !hasEnded(session)) return 'Delegate child broke one of its rules';
  if (session.status === 'escalated') return 'Delegate child asked for a person';
  if (hasEnded(session)) return session.status === 'completed' ? undefined : 'Delegate child could not go on';
  if (asked || held || session.stack.length > 1 || flow?.stage === 'input' || flow?.stage === 'gather')
    return 'Delegate child requested user input';
  if (!flow && hasFailed(turn, 'reasoning')) return "Delegate child's model failed";
  if (!flow || flow.stage === 'end') return undefined;
  const cause = traced.findLast(({ type }) => type === 'error')?.data['message'];
  return `Delegate child stopped at the step ${flow.step}${cause ? `: ${String(cause)}` : ''}`;
}

/** The child's side of a delegate. The customer sees nothing that it says. */
export function* runErrand(
  program: Program,
  { session, instruction }: Errand,
  host: Host,
): Steps<DelegateResult> {
  const turn = new Turn(program, session, host);
  openLedger(turn);
  const child = session.stack[0] as Frame;
  let error: string | undefined;
  if (instruction !== undefined) turn.utterance = { text: instruction, understood: {} };
  turn.trace(child, 'agent_lifecycle', { phase: 'before' });
  try {
    yield* runAgent(turn, child, 'handoff', turn.utterance);
    yield* guardReplies(turn);
    error = shortfallOf(turn);
    for (const frame of turn.ran) remember(turn, frame);
  } catch (thrown) {
    if (!(thrown instanceof Aborted)) throw thrown;
    error =
      thrown instanceof LoopLimit
        ? 'Delegate child reached its loop limit'
        : 'A critical hook of the delegate child failed';
  }
  turn.trace(child, 'agent_lifecycle', { phase: 'after' });
  if (!error) turn.trace(child, 'thread_return', { from: child.agent, to: session.delegation?.chain.at(-1) });

  const report = { traced: turn.traced, tokens: session.counts.tokens, secrets: session.secrets };
  if (error) return { ...report, ok: false, error };
  const response = turn.said.map(({ content }) => content).join('\n\n');
  return {
    ...report,
    ok: true,
    response,
    variables: { values: child.values, masks: child.masks },
    memory: session.memory,
    writes: writesOf(turn),
  };
}
