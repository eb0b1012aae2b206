import {
  HOUR,
  SECOND,
  TaskEventType,
  type Settings,
  type SlaWebhook,
  type TaskEvent,
} from '@handback/contracts';
import { taskView, type Session, type TaskNews } from '@handback/engine';
import { send, type Result, type RunKind, type Work } from '@handback/runner';
import type { Operation } from '@handback/store';
import { fromEnvironment, Refused, send as request } from '@handback/tools';
import { nextAttemptAt, sendFirst, type Attempt, type Backlog, type Retries } from '../delivery/backlog';
import { signedHeaders } from '../delivery/signing';
import type { Runtime } from '../runtime';
import type { Sender } from '../sessions/outbox';
import { isoTime } from '../sessions/views';

export const NOTIFICATION = 'notification';

/** About a day in all. */
const RETRIES: Retries = { attempts: 36, first: SECOND, longest: HOUR };
const TIMEOUT = 15 * SECOND;
const GONE = 410;
/** Keeps a routing key within AMQP's 255 bytes, whatever the script. */
const MAX_WORD_LENGTH = 100;

/** Without a webhook it goes to the exchange. The webhook is as the settings have it, with no secret read. */
export interface Notification {
  event: TaskEvent;
  webhook?: SlaWebhook;
}

interface Notifications extends Backlog<Notification> {
  format: 1;
}

/** Each receiver has a run of its own, so that one that is down holds up no other. */
const receiversOf = (runId: string, { sla }: Settings): { id: string; webhook?: SlaWebhook }[] => [
  { id: `${runId}/events` },
  ...sla.webhooks.map((webhook, place) => ({ id: `${runId}/events.${place}`, webhook })),
];

/** `place` tells the events of one turn apart. */
export function notify({ change, at, task, target }: TaskNews, place: number, sender: Sender): Operation[] {
  const { runtime, runId, program, stored, record } = sender;
  const type = TaskEventType.options.find((each) => each === `task.${change}`);
  if (!type) return [];
  const { customerMessages, ...data } = taskView(task);
  const id = `evt_${runtime.vault.sign('event', runId, record.seq, at, place).toString('hex', 0, 16)}`;
  const event = { id, type, timestamp: isoTime(at), projectId: stored.session.projectId, target, data };
  return receiversOf(runId, program.settings)
    .filter(({ webhook }) => (webhook ? (webhook.events?.includes(type) ?? true) : runtime.bus.publish))
    .map(({ id, webhook }) =>
      send(runtime, { kind: NOTIFICATION, id }, { event, webhook } satisfies Notification),
    );
}

export const eraseNotifications = (runId: string, settings: Settings, { tasks }: Session): Operation[] =>
  tasks ? receiversOf(runId, settings).map(({ id }) => ['erase', NOTIFICATION, id]) : [];

function routingKeyOf({ type, projectId, data }: TaskEvent): string {
  const word = (text: string): string => text.replace(/[^\w-]/g, '_').slice(0, MAX_WORD_LENGTH);
  return `${type}.${word(projectId)}.${word(data.queue)}.${data.priority}`;
}

async function deliver(
  { bus, now }: Runtime,
  { event, webhook }: Notification,
  signal: AbortSignal,
): Promise<Attempt> {
  const body = JSON.stringify(event);
  if (!webhook) {
    await bus.publish?.(routingKeyOf(event), event.id, body);
    return { status: 'delivered' };
  }
  const { url, secret } = fromEnvironment(webhook);
  const headers = await signedHeaders(secret, event.id, body, now());
  try {
    const reply = await request({ url, method: 'POST', headers, body, timeout: TIMEOUT, signal });
    if (reply.ok) return { status: 'delivered' };
    const reason = `The webhook answered ${reply.status}.`;
    if (reply.status === GONE) return { status: 'refused', reason };
    return {
      status: 'failed',
      reason,
      retryAfter: Number(reply.headers['retry-after']) * SECOND || undefined,
    };
  } catch (error) {
    if (error instanceof Refused) return { status: 'refused', reason: error.message };
    throw error;
  }
}

/** A session's events on their way to one receiver. It stays until the session is erased, since more may come. */
export function notificationRun(runtime: Runtime): RunKind<Notifications, Notification> {
  const backlogOf = ({
    state = { format: 1, items: [] },
    input,
  }: Work<Notifications, Notification>): Notifications => ({
    ...state,
    items: input ? [...state.items, input] : state.items,
  });
  const resultOf = (state: Notifications, now: number): Result<Notifications> => ({
    state,
    operations: [],
    wakeAt: nextAttemptAt(state, now),
  });
  return {
    kind: NOTIFICATION,
    async handle(work) {
      const backlog = backlogOf(work);
      await sendFirst(runtime, work, backlog, {
        retries: RETRIES,
        send: (notification) => deliver(runtime, notification, work.lease.signal),
      });
      return resultOf(backlog, runtime.now());
    },
    // Processes died with it in hand, which is no fault of the event's: it is kept for later.
    setAside: async (work) =>
      resultOf({ ...backlogOf(work), retryAt: runtime.now() + RETRIES.first * 60 }, 0),
  };
}
