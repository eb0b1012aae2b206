import { MINUTE, SECOND, ShortText, type ConnectionOf } from '@handback/contracts';
import { DeskError, type Heard, type Line, type Link, type Relayed } from '@handback/runtime';
import type { Reply } from '@handback/tools';
import { z, type ZodType } from 'zod';
import { call, parsed, under } from '../call';
import { found, type Desk, type Notice } from '../desk';
import { isSigned, type Scheme } from '../signatures';
import { ending, labelled, partsOf, transcript } from '../wording';
import { card, controls, escape, section, unescape } from './slack-text';

type Slack = ConnectionOf<'slack'>;
/** `card`: the first message's text, which an update must send again. `after`: the last reply that was read. */
type SlackLink = Link & {
  channel: string;
  ts: string;
  card: string[];
  after?: string;
  names?: Record<string, string>;
};
type Arguments = Record<string, unknown> & { channel?: string };

const MAX_TEXT = 3900;
const MAX_PAGES = 50;
const PASSING = ['ratelimited', 'internal_error', 'fatal_error', 'service_unavailable', 'request_timeout'];
const AS_TEXT = { mrkdwn: false, unfurl_links: false, unfurl_media: false };

const SCHEME: Scheme = {
  timeHeader: 'x-slack-request-timestamp',
  signatureHeader: 'x-slack-signature',
  label: 'v0',
  lead: (time) => `v0:${time}:`,
};

const Outcome = z.object({ ok: z.boolean(), error: z.string().optional() });
const Message = z.object({
  ts: z.string(),
  thread_ts: z.string().optional(),
  text: z.string().optional(),
  user: z.string().optional(),
  bot_id: z.string().nullish(),
  subtype: z.string().optional(),
  metadata: z.object({ event_payload: z.record(z.string(), z.unknown()).optional() }).optional(),
});
type Message = z.infer<typeof Message>;
const Page = z.object({
  messages: z.array(Message),
  response_metadata: z.object({ next_cursor: z.string().optional() }).optional(),
});
const Click = z.object({
  user: z.object({ id: z.string(), username: z.string().optional() }),
  channel: z.object({ id: z.string() }),
  message: z.object({ ts: z.string() }),
  actions: z.array(z.object({ action_id: z.string(), value: ShortText })),
});
const Posted = z.object({
  challenge: z.string().optional(),
  event: z.unknown().optional(),
  payload: z.string().optional(),
});
const Profile = z.object({
  user: z.object({
    profile: z.object({ display_name: z.string().optional(), real_name: z.string().optional() }),
  }),
});

async function request(
  { connection: { url, token }, signal }: Line<Slack>,
  method: string,
  fields: Arguments,
): Promise<Reply> {
  const [what, writes] = [`Slack: ${method}`, method.startsWith('chat.')];
  const reply = await call({
    what,
    url: under(
      url,
      writes ? `/${method}` : `/${method}?${new URLSearchParams(fields as Record<string, string>)}`,
    ),
    method: writes ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}` },
    body: writes ? JSON.stringify(fields) : undefined,
    // All the threads of a channel share one post a second. Other methods allow 50 calls a minute.
    lane:
      method === 'chat.postMessage'
        ? { name: `${url} ${fields.channel}`, every: SECOND, burst: 4 }
        : { name: `${url} ${token} ${method}`, every: MINUTE / 50, burst: 50 },
    signal,
  });
  const { ok, error = '' } = parsed(Outcome, what, reply);
  if (!ok) throw new DeskError(`${what} failed with ${error}`, { lasting: !PASSING.includes(error) });
  return reply;
}

const ask = async <T>(line: Line<Slack>, method: string, schema: ZodType<T>, fields: Arguments): Promise<T> =>
  parsed(schema, `Slack: ${method}`, await request(line, method, fields));

async function list(line: Line<Slack>, method: string, fields: Arguments): Promise<Message[]> {
  const messages: Message[] = [];
  for (let pages = 0, cursor: string | undefined; pages < MAX_PAGES && (!pages || cursor); pages++) {
    const page = await ask(line, method, Page, {
      ...fields,
      include_all_metadata: true,
      limit: 200,
      ...(cursor && { cursor }),
    });
    messages.push(...page.messages);
    cursor = page.response_metadata?.next_cursor;
  }
  return messages;
}

/** For `catch`: what the app is not allowed to read is done without. */
const without =
  <T>(instead: T) =>
  (error: unknown): T | Promise<T> =>
    error instanceof DeskError && error.how.lasting ? instead : Promise.reject(error);

const tagged = (id: string): object => ({
  metadata: { event_type: 'handback_message', event_payload: { id } },
});
const ours = (messages: Message[], id: string): Message | undefined =>
  messages.find(({ bot_id, metadata }) => bot_id && metadata?.event_payload?.['id'] === id);

async function post(line: Line<Slack>, { channel, ts }: SlackLink, message: Relayed): Promise<undefined> {
  const there = line.again
    ? await list(line, 'conversations.replies', { channel, ts }).catch(without([]))
    : [];
  for (const { id, text } of partsOf(message, MAX_TEXT, escape))
    if (!ours(there, id))
      await ask(line, 'chat.postMessage', Outcome, {
        channel,
        thread_ts: ts,
        text,
        ...AS_TEXT,
        ...tagged(id),
      });
}

const mayAct = ({ users }: Slack, user: string): boolean => users?.includes(user) ?? true;

/** Side talk looks just like a reply, so only what is marked for the customer goes to them. */
function heardIn(
  connection: Slack,
  { ts, user, bot_id, subtype, text = '' }: Message,
): Extract<Heard, { type: 'said' }>[] {
  if (
    !user ||
    bot_id ||
    !mayAct(connection, user) ||
    ![undefined, 'thread_broadcast', 'file_share'].includes(subtype)
  )
    return [];
  const written = unescape(text).trim();
  const { length } = connection.reply_prefix;
  if (
    written.slice(0, length).toLowerCase() !== connection.reply_prefix.toLowerCase() ||
    !/\s/.test(written.charAt(length))
  )
    return [];
  return [{ type: 'said', id: `message:${ts}`, order: Number(ts), text: written.slice(length).trim() }];
}

function clicked(connection: Slack, payload: string): Notice[] {
  const click = Click.safeParse(JSON.parse(payload)).data;
  if (!click || !mayAct(connection, click.user.id)) return [];
  const { username: name = click.user.id } = click.user;
  const events = click.actions.flatMap(({ action_id, value }): Heard[] => {
    if (action_id === 'take') return [{ type: 'joined', id: 'joined', order: 0, name }];
    if (action_id === 'finish') return [{ type: 'finished', id: 'finished', name }];
    return action_id.startsWith('decide-')
      ? [{ type: 'finished', id: 'finished', name, decision: value, apply: true }]
      : [];
  });
  return [{ id: `${click.channel.id}/${click.message.ts}`, events }];
}

async function nameOf(line: Line<Slack>, user: string): Promise<string> {
  const profile = (await ask(line, 'users.info', Profile, { user }).catch(without(undefined)))?.user.profile;
  return profile?.display_name || profile?.real_name || '';
}

/** A thread for each transfer. */
export const slack: Desk<Slack, SlackLink> = {
  async open(line, opening) {
    const { connection, ref } = line;
    const channel =
      (Object.hasOwn(connection.channels, opening.queue) && connection.channels[opening.queue]) ||
      connection.channel;
    const { shown } = card(opening);
    const oldest = (Date.parse(opening.history.at(-1)?.timestamp ?? opening.startedAt) - 5 * MINUTE) / SECOND;
    const earlier = line.again
      ? ours(await list(line, 'conversations.history', { channel, oldest }), ref)
      : undefined;
    const root = earlier
      ? { channel, ts: earlier.ts }
      : await ask(line, 'chat.postMessage', z.object({ channel: z.string(), ts: z.string() }), {
          channel,
          text: escape(`A customer needs a person: ${opening.reason}`),
          blocks: [...shown.map(section), ...controls(opening, connection.reply_prefix)],
          ...AS_TEXT,
          ...tagged(ref),
        });
    return { id: `${root.channel}/${root.ts}`, ...root, card: shown };
  },

  brief: (line, link, opening) =>
    post(line, link, {
      id: `${line.ref}-brief`,
      text: `${card(opening).rest}\n${transcript(opening.history)}`.trim(),
    }),

  relay: (line, link, { id, text }) => post(line, link, { id, text: labelled('Customer', text) }),

  async close(line, { channel, ts, card: shown }, reason) {
    const text = ending(reason);
    await ask(line, 'chat.update', Outcome, { channel, ts, text, blocks: [...shown, text].map(section) });
  },

  async read(line, link) {
    const { channel, ts, after = ts } = link;
    const replies = await list(line, 'conversations.replies', { channel, ts, oldest: after });
    const events: Heard[] = [];
    const names = { ...link.names };
    for (const { user = '', ...reply } of replies)
      for (const event of heardIn(line.connection, { user, ...reply }))
        events.push({ ...event, name: (names[user] ??= await nameOf(line, user)) });
    const last = replies.reduce((latest, reply) => (reply.ts > latest ? reply.ts : latest), after);
    return { events, link: { ...link, after: last, names } };
  },

  isGenuine: ({ secret }, callback) => isSigned(SCHEME, secret, callback),

  receive(connection, { body }) {
    const { challenge, event, payload } = Posted.parse(body);
    if (challenge) return { notices: [], reply: { challenge } };
    if (payload) return { notices: clicked(connection, payload) };
    const message = Message.extend({ type: z.literal('message'), channel: z.string() }).safeParse(event).data;
    const events = message?.thread_ts ? heardIn(connection, message) : [];
    return { notices: events.length ? [{ id: `${message?.channel}/${message?.thread_ts}`, events }] : [] };
  },

  async verify(line) {
    const { channel, channels } = line.connection;
    const problem = (method: string, fields: Arguments, advice: string): Promise<string | false> =>
      ask(line, method, Outcome, fields).then(
        () => false,
        (error: unknown) =>
          error instanceof DeskError ? `${error.message}. ${advice}` : Promise.reject(error),
      );
    const token = await problem('auth.test', {}, 'The token must be the bot token, which starts with xoxb-.');
    if (token) return [token];
    const checks = [...new Set([channel, ...Object.values(channels)])].map((id) =>
      problem(
        'conversations.history',
        { channel: id, limit: 1 },
        `${id} must be a channel's id, with the bot invited and its history scope granted.`,
      ),
    );
    const problems = await Promise.all(checks);
    const scopes = (await request(line, 'auth.test', {})).headers['x-oauth-scopes'];
    return found(
      ...problems,
      scopes?.includes('chat:write') === false && 'The app lacks the scope chat:write.',
    );
  },
};
