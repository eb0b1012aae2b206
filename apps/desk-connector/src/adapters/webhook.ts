import { randomUUID } from 'node:crypto';
import {
  DeskFinished,
  DeskJoined,
  DeskSaid,
  SurveyAnswer,
  WrapUp,
  type ConnectionOf,
} from '@handback/contracts';
import { DeskError, signedHeaders, signerOf, type Line } from '@handback/runtime';
import { z } from 'zod';
import { call } from '../call';
import type { Desk } from '../desk';

type Webhook = ConnectionOf<'webhook'>;

const Posted = z.object({ transfer: z.string().max(128), seq: z.int().min(1).optional() });
const Event = z.discriminatedUnion('type', [
  DeskJoined.extend({ type: z.literal('joined') }),
  DeskSaid.extend({ type: z.literal('said') }),
  DeskFinished.extend({ type: z.literal('finished') }),
  WrapUp.extend({ type: z.literal('wrap_up') }),
  SurveyAnswer.extend({ type: z.literal('survey') }),
  z.object({
    type: z.literal('refused'),
    message: z.string().max(1000).default('The desk refused the transfer.'),
  }),
]);
const Signed = z.object({ 'webhook-id': z.string().max(256) });

async function post(
  { connection: { url, secret }, signal }: Line<Webhook>,
  id: string,
  message: object,
): Promise<undefined> {
  const body = JSON.stringify(message);
  const headers = await signedHeaders(secret, id, body, Date.now()).catch(() => {
    throw new DeskError('The secret starts with whsec_, and the rest of it is not base64.', {
      lasting: true,
    });
  });
  await call({
    what: 'The webhook',
    url,
    method: 'POST',
    headers,
    body,
    signal,
    lane: { name: url, every: 0, burst: 1 },
  });
}

/** Any desk that speaks the protocol in docs/desks/webhook.md. It drops repeats itself, by their id. */
export const webhook: Desk<Webhook> = {
  // The link comes first, so that a desk whose answers were all lost is still told of the end.
  open: async ({ ref }) => ({ id: ref }),
  brief: (line, _link, { type, version, connection, transferId, ...opening }) =>
    post(line, `${line.ref}-open`, { type: 'transfer.opened', transfer: line.ref, ...opening }),
  relay: (line, _link, { id, text }) => post(line, id, { type: 'customer.said', transfer: line.ref, text }),
  close: (line, _link, reason) =>
    post(line, `${line.ref}-close`, { type: 'transfer.closed', transfer: line.ref, reason }),
  rate: (line, _link, { score, comment }) =>
    post(line, `${line.ref}-survey`, { type: 'survey.answered', transfer: line.ref, score, comment }),

  async isGenuine({ secret }, { raw, headers }) {
    try {
      (await signerOf(secret)).verify(raw, headers as Record<string, string>, { jsonParse: false });
      return true;
    } catch {
      return false;
    }
  },

  receive(_connection, { body, headers }) {
    const { transfer: ref, seq: order } = Posted.parse(body);
    const id = `webhook:${Signed.parse(headers)['webhook-id']}`;
    return { notices: [{ ref, events: [{ ...Event.parse(body), id, order }] }] };
  },

  async verify(line) {
    const ping = (secret: string): Promise<unknown> =>
      post({ ...line, connection: { ...line.connection, secret } }, `ping-${randomUUID()}`, { type: 'ping' });
    await ping(line.connection.secret);
    return ping(randomUUID()).then(
      () => ['The desk accepts a ping that is signed with another secret. It must check the signature.'],
      (error: unknown) => (error instanceof DeskError ? [] : Promise.reject(error)),
    );
  },
};
