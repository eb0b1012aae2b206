import { holds, type Hook, type HookName, type Template } from '@handback/language';
import { SKIPPED, type Steps } from '../effect';
import { respond } from '../lines/lines';
import { scopeOf } from '../memory/scope';
import type { Frame, Utterance } from '../session';
import { Aborted, type Turn } from '../turn';
import { runAside } from './aside';

/** A failure is traced and passed over, unless the hook is critical. */
function* runActions(turn: Turn, frame: Frame, name: HookName, hook: Hook, utterance?: Utterance): Steps {
  const { flow } = turn.agentOf(frame);
  const { exit } = yield* runAside(turn, frame, hook.actions, utterance);
  turn.trace(frame, 'hook_executed', {
    hook: name,
    success: !exit,
    error: exit?.type === 'failed' ? exit.error.message : undefined,
  });
  if (exit && hook.critical) {
    if (name === 'before_agent') frame.unready = true;
    throw new Aborted('critical_hook_failed', 'error_default');
  }
  if (name === 'before_agent') frame.unready = undefined;
  const reply = exit
    ? undefined
    : hook.replies.find(({ when }) => holds(when, scopeOf(turn, frame, { utterance })));
  if (reply && name === 'before_turn' && !flow) turn.hookReply = { frame, text: reply.text };
  else if (reply) respond(turn, frame, reply.text, { utterance });
}

export function runHook(turn: Turn, frame: Frame, name: HookName, utterance?: Utterance): Steps {
  const hook = turn.agentOf(frame).hooks[name];
  return hook ? runActions(turn, frame, name, hook, utterance) : SKIPPED;
}

/** A `before_turn` reply that waits to take the place of the model's. */
export interface HookReply {
  frame: Frame;
  text: Template;
}

export function sayHookReply(turn: Turn, frame: Frame, utterance?: Utterance): boolean {
  const { hookReply } = turn;
  if (hookReply?.frame !== frame) return false;
  turn.hookReply = undefined;
  respond(turn, frame, hookReply.text, { utterance });
  return true;
}
