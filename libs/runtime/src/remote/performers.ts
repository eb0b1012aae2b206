import { SECOND, type Environment } from '@handback/contracts';
import {
  remoteCancelEffect,
  remoteLookEffect,
  remoteSendEffect,
  type RemoteMessage,
  type RemoteReply,
} from '@handback/engine';
import { performer, type Performer, type TurnContext } from '../effects/perform';
import { refOf, SESSION_TIMEOUTS } from '../sessions/stored';
import { callbackOf } from './callbacks';

const DEFAULT_TIMEOUT = 30 * SECOND;

const CUT_OFF: RemoteReply = {
  state: 'unreachable',
  code: 'outcome_unknown',
  cause: 'The message was cut off, and its outcome is unknown. It was not sent again.',
};

/** How long the exchange may take, and how long its callback may. */
export function waitsOf(
  { async, isErrand, timeout }: RemoteMessage,
  { HANDBACK_DELEGATE_TIMEOUT, HANDBACK_REMOTE_MAX_WAIT: maxWait }: Environment,
): { timeout: number; wait: number } {
  return {
    timeout: Math.min(timeout ?? (isErrand ? HANDBACK_DELEGATE_TIMEOUT : DEFAULT_TIMEOUT), maxWait),
    wait: Math.min(async?.wait ?? 0, maxWait),
  };
}

async function send(
  message: RemoteMessage,
  stepId: string,
  { runtime, program, work }: TurnContext,
): Promise<RemoteReply> {
  const { vault, timers, now, environment } = runtime;
  const { HANDBACK_PUBLIC_URL: publicUrl } = environment;
  const { async } = message;
  const { timeout, wait } = waitsOf(message, environment);
  if (async && !publicUrl)
    return {
      state: 'unreachable',
      code: 'async_unavailable',
      cause: 'HANDBACK_PUBLIC_URL is not set, so there is no address to call back.',
    };

  const { sendMessage } = await import('@handback/a2a');
  const reply = await sendMessage(message, {
    settings: program.settings,
    signal: work.lease.signal,
    messageId: vault.sign('remote message', stepId).toString('hex', 0, 16),
    timeout,
    callback: async && publicUrl ? callbackOf(vault, publicUrl, refOf(work.runId), async.ticket) : undefined,
  });
  if (!async) return reply;
  const deadline = now() + wait;
  // The deadline goes in the session's state. The job only makes it fire on time.
  timers.set(SESSION_TIMEOUTS, stepId, work.runId, wait);
  return { ...reply, deadline };
}

/** The SDK is loaded by the first turn that needs a remote agent. */
export const REMOTE_PERFORMERS: Performer[] = [
  performer(remoteSendEffect, (message, step, context) =>
    step.write(
      () => send(message, step.id, context),
      () => CUT_OFF,
    ),
  ),
  performer(remoteCancelEffect, (task, step, { program }) =>
    step.read(async () => {
      (await import('@handback/a2a')).cancel(task, program.settings, task.taskId);
      return null;
    }),
  ),
  performer(remoteLookEffect, (task, step, { program, work }) =>
    step.read(async () =>
      (await import('@handback/a2a')).lookAtTask(task, {
        settings: program.settings,
        signal: work.lease.signal,
      }),
    ),
  ),
];
