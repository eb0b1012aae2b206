import { setTimeout as sleep } from 'node:timers/promises';
import { SendMessageRequest, type Task } from '@a2a-js/sdk';
import type { Client } from '@a2a-js/sdk/client';
import { SECOND, type Settings } from '@handback/contracts';
import type { RemoteMessage, RemoteReply, RemoteTarget } from '@handback/engine';
import { failureOf, limited, Refused } from '@handback/tools';
import { connect } from './connect';
import { replyOf } from './reply';

const POLL_EVERY = 250;
const LOOK_TIMEOUT = 5 * SECOND;
const LOOK_ATTEMPTS = 3;

export interface Exchange {
  settings: Settings;
  /** Once it aborts nobody wants the reply, and the exchange throws. */
  signal: AbortSignal;
}

export interface Sending extends Exchange {
  messageId: string;
  timeout: number;
  /** Where the remote agent is to report. With it, nothing waits for the task. */
  callback?: { id: string; url: string; token: string };
}

function unreachable(error: unknown): RemoteReply {
  const { code, message } = failureOf(error).error;
  const isUnsafe = error instanceof Refused || (error as Error).cause instanceof Refused;
  // The SDK quotes a failed response's body, which is not ours to keep.
  return {
    state: 'unreachable',
    code: isUnsafe ? 'remote_target_unsafe' : code === 'tool_error' ? 'remote_error' : code,
    cause: message.split(' Response:', 1)[0]?.slice(0, 300),
  };
}

const taskOf = (client: Client, id: string): Promise<Task> =>
  client.getTask({ tenant: '', id, historyLength: 0 });

/** Nobody waits for this, and a task that cannot be cancelled is left to end by itself. */
export function cancel(target: RemoteTarget, settings: Settings, id: string): void {
  connect(target, settings, AbortSignal.timeout(LOOK_TIMEOUT))
    .then(({ client }) => client.cancelTask({ tenant: '', id, metadata: undefined }))
    .catch(() => undefined);
}

function requestOf(
  { text, taskId, contextId, briefing }: RemoteMessage,
  { messageId, callback }: Sending,
): SendMessageRequest {
  const { history, ...envelope } = briefing ?? {};
  return SendMessageRequest.fromJSON({
    message: {
      messageId,
      taskId,
      contextId,
      role: 'ROLE_USER',
      parts: [{ text }],
      metadata: briefing && { context: briefing.context, history, handback: envelope },
    },
    configuration: {
      returnImmediately: callback !== undefined,
      historyLength: 0,
      taskPushNotificationConfig: callback,
    },
  });
}

/** Sends one message, once. Without a callback, it waits until the task has ended or asks for something. */
export async function sendMessage(message: RemoteMessage, sending: Sending): Promise<RemoteReply> {
  const { settings, callback } = sending;
  const signal = limited(sending.signal, sending.timeout) as AbortSignal;
  let { taskId } = message;
  try {
    const { client, card } = await connect(message, settings, signal);
    if (callback && !card.capabilities?.pushNotifications)
      return {
        state: 'unreachable',
        code: 'async_unavailable',
        cause: `The card of ${message.name} does not offer push notifications.`,
      };
    let reply = replyOf(await client.sendMessage(requestOf(message, sending)));
    while ((taskId = reply.taskId) && !callback && reply.state === 'working') {
      await sleep(POLL_EVERY, undefined, { signal });
      reply = replyOf(await taskOf(client, taskId));
    }
    if (taskId && message.isErrand && reply.state === 'input_required') cancel(message, settings, taskId);
    return reply;
  } catch (error) {
    sending.signal.throwIfAborted();
    if (taskId) cancel(message, settings, taskId);
    return signal.aborted ? { state: 'timeout', code: 'timeout', taskId } : unreachable(error);
  }
}

/** Reads a task. A callback may never be sent again, so a failure to read is tried again here. */
export async function lookAtTask(
  target: RemoteTarget & { taskId: string; cancel?: boolean },
  { settings, signal }: Exchange,
): Promise<RemoteReply> {
  const within = limited(signal, LOOK_TIMEOUT) as AbortSignal;
  for (let attempt = 1; ; attempt++) {
    const reply = await connect(target, settings, within)
      .then(({ client }) => taskOf(client, target.taskId))
      .then(replyOf, unreachable);
    signal.throwIfAborted();
    if (reply.state === 'unreachable' && attempt < LOOK_ATTEMPTS && !within.aborted)
      await sleep(POLL_EVERY * attempt, undefined, { signal });
    else {
      if (target.cancel && ['working', 'input_required', 'unreachable'].includes(reply.state))
        cancel(target, settings, target.taskId);
      return reply;
    }
  }
}
