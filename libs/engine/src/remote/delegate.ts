import type { Remote, Values } from '@handback/language';
import { DELEGATE_TIMEOUT, type DelegateRequest, type DelegateResult } from '../delegate/effect';
import type { Steps } from '../effect';
import { scrub, shownValues } from '../memory/masking';
import { withholdIfSecret } from '../reasoning/privacy';
import { activeFrame, type Frame } from '../session';
import type { Turn } from '../turn';
import { remoteSendEffect } from './effect';

/** One exchange: `INPUT` goes as the context, with no history, and `returnValues` stand for the child's variables. */
export function* askRemote(
  turn: Turn,
  parent: Frame,
  remote: Remote,
  { session, instruction = '', timeout }: DelegateRequest,
): Steps<DelegateResult> {
  const child = activeFrame(session);
  if (turn.utterance) withholdIfSecret(turn, turn.utterance);
  const context: Values = scrub(turn.session, shownValues(child));
  const provenance = Object.fromEntries(
    Object.keys(context).map((name) => [name, name === 'handoff_from' ? 'runtime' : 'input']),
  );
  turn.trace(parent, 'a2a_invocation_envelope', { to: child.agent, contextKeys: Object.keys(context) });
  const {
    state,
    text = '',
    returnValues = {},
    cause,
  } = yield* remoteSendEffect.perform(child.agent, {
    name: child.agent,
    remote,
    text: scrub(turn.session, instruction),
    briefing: { context, provenance, grants: [], history: [] },
    timeout: timeout ?? remote.timeout,
    isErrand: true,
  });
  if (state === 'completed' || state === 'replied')
    return { ok: true, response: text, variables: { values: returnValues } };
  if (state === 'timeout') return DELEGATE_TIMEOUT;
  return {
    ok: false,
    error:
      state === 'input_required'
        ? 'Delegate child requested user input'
        : (cause ?? `The remote task ended as ${state}`),
  };
}
