import type { ConnectionOf, DeskOpening, Priority } from '@handback/contracts';
import { textOf } from '@handback/language';
import type { Heard, Line, Link, Relayed } from '@handback/runtime';
import { z } from 'zod';
import { onStatus, restApi, under, type Api } from '../call';
import { found, type Desk, type Notice } from '../desk';
import { isSame } from '../signatures';
import { afterFinish, customerName, ending, partsOf, summary, transcript } from '../wording';

type Zendesk = ConnectionOf<'zendesk'>;
/** `after`: the last message that was read. `passed`: the workspace has been seen to have control. */
type ZendeskLink = Link & { userId: string; after?: string; passed?: boolean };
type Posted = Relayed & { isNote?: boolean };

const WORKSPACE = 'zd-agentWorkspace';
const OUR_ID = 'handback_id';
const MAX_TEXT = 4000;
const MAX_METADATA_BYTES = 4000;
const PRIORITIES: Record<Priority, string> = {
  critical: 'urgent',
  high: 'high',
  medium: 'normal',
  low: 'low',
};
const TRIGGERS = [
  'conversation:message',
  'switchboard:passControl',
  'switchboard:passControl:failure',
  'switchboard:releaseControl',
];

const Identified = z.object({ id: z.string() });
const Conversation = Identified.extend({
  activeSwitchboardIntegration: z.object({ name: z.string() }).nullish(),
});
const Message = Identified.extend({
  author: z.object({
    type: z.string(),
    displayName: z.string().nullish(),
    subtypes: z.array(z.string()).nullish(),
  }),
  content: z.object({ text: z.string().nullish(), mediaUrl: z.string().nullish() }).nullish(),
  metadata: z.record(z.string(), z.unknown()).nullish(),
});
type Message = z.infer<typeof Message>;
const Page = z.object({
  messages: z.array(Message),
  meta: z.object({ hasMore: z.boolean().optional() }).optional(),
});
const Event = z.object({
  type: z.string(),
  payload: z.object({
    conversation: Identified.optional(),
    message: Message.optional(),
    error: z.object({ message: z.string().optional() }).optional(),
  }),
});

/** Shorthand such as `%((…))%` or `%[…](…)` in business text is run. A zero-width space breaks it. */
const plain = (text: string): string => text.replace(/%(?=[([{])/g, '%\u200b');

const apiOf = ({ connection: { url, app_id, key_id, key_secret }, signal }: Line<Zendesk>): Api =>
  restApi('Zendesk', under(url, `/sc/v2/apps/${encodeURIComponent(app_id)}`), {
    headers: { authorization: `Basic ${Buffer.from(`${key_id}:${key_secret}`).toString('base64')}` },
    lane: { name: `${url} ${app_id}`, every: 0, burst: 1 },
    signal,
  });

async function inControl(line: Line<Zendesk>, { id }: Link): Promise<string | undefined> {
  const { conversation } = await apiOf(line).ask(
    `GET /conversations/${id}`,
    z.object({ conversation: Conversation }),
  );
  return conversation.activeSwitchboardIntegration?.name;
}

/** Oldest first. With no cursor the list starts at the newest page, and goes back. */
async function messagesOf(
  line: Line<Zendesk>,
  link: Link,
  way: 'after' | 'before' = 'before',
  cursor?: string,
): Promise<Message[]> {
  const query = cursor ? `?${new URLSearchParams({ [`page[${way}]`]: cursor })}` : '';
  const { messages, meta } = await apiOf(line).ask(`GET /conversations/${link.id}/messages${query}`, Page);
  const next = messages.at(way === 'after' ? -1 : 0)?.id;
  const more = meta?.hasMore && next && next !== cursor ? await messagesOf(line, link, way, next) : [];
  return way === 'after' ? [...messages, ...more] : [...more, ...messages];
}

/** Gives Zendesk's id of the first message. */
async function post(
  line: Line<Zendesk>,
  link: ZendeskLink,
  ...messages: Posted[]
): Promise<string | undefined> {
  const there = line.again ? await messagesOf(line, link) : [];
  let first: string | undefined;
  for (const { isNote, ...message } of messages)
    for (const { id, text } of partsOf(message, MAX_TEXT, String)) {
      const create = async (): Promise<Message | undefined> =>
        (
          await apiOf(line).ask(`POST /conversations/${link.id}/messages`, Page, {
            author: isNote
              ? { type: 'business', displayName: 'Handback' }
              : { type: 'user', userId: link.userId },
            content: { type: 'text', text },
            metadata: { [OUR_ID]: id },
          })
        ).messages[0];
      const posted = there.find(({ metadata }) => metadata?.[OUR_ID] === id) ?? (await create());
      first ??= posted?.id;
    }
  return first;
}

const note = (id: string, text: string): Posted => ({ id, text: plain(text), isNote: true });

/** A field that does not fit is left out: the summary has it whole. */
function ticketFields(
  { groups, fields }: Zendesk,
  opening: DeskOpening,
  first?: string,
): Record<string, string> {
  const wanted = [
    ['first_message_id', first],
    ['dataCapture.systemField.priority', PRIORITIES[opening.priority]],
    ['dataCapture.systemField.group_id', Object.hasOwn(groups, opening.queue) ? groups[opening.queue] : ''],
    [
      'dataCapture.systemField.tags',
      [...opening.skills, ...opening.tags].map((tag) => tag.replace(/[\s,]+/g, '_')).join(),
    ],
    ...Object.entries(fields).map(([key, id]) => [
      `dataCapture.ticketField.${id}`,
      textOf(opening.metadata[key] ?? ''),
    ]),
  ] as [string, string?][];
  return wanted.reduce((kept, [key, value]) => {
    const more = { ...kept, [key]: value };
    return value && Buffer.byteLength(JSON.stringify(more)) <= MAX_METADATA_BYTES ? more : kept;
  }, {});
}

const isReply = ({ author, metadata }: Message): boolean =>
  author.type === 'business' && !metadata?.[OUR_ID] && !author.subtypes?.includes('activity');

const said = ({ id, author, content }: Message): Heard => ({
  type: 'said',
  id: `message:${id}`,
  name: author.displayName ?? undefined,
  text: [content?.text, content?.mediaUrl].filter(Boolean).join('\n'),
});

/** Nothing signs a callback or dates it, so one only makes us read the conversation. */
function noticesOf({ type, payload: { conversation, message, error } }: z.infer<typeof Event>): Notice[] {
  if (!conversation || !TRIGGERS.includes(type) || (message && !isReply(message))) return [];
  // It goes first, since a read would take the same state for a finish.
  const refused: Heard = {
    type: 'refused',
    id: 'failure',
    order: 0,
    message: `Zendesk could not open a ticket: ${error?.message?.slice(0, 300)}`,
  };
  return [{ id: conversation.id, events: type === 'switchboard:passControl:failure' ? [refused] : [] }];
}

/** A user and a conversation for each transfer, which works without the irreversible multi-conversation setting. */
export const zendesk: Desk<Zendesk, ZendeskLink> = {
  async open(line, opening) {
    const api = apiOf(line);
    const User = z.object({ user: Identified });
    // With an email address, Zendesk could mail the customer the summary that is meant for the person.
    const profile = {
      givenName: (customerName(opening) ?? 'Customer').slice(0, 128),
      locale: opening.locale,
    };
    const { user } = await api
      .ask('POST /users', User, { externalId: line.ref, profile })
      .catch(onStatus(409, () => api.ask(`GET /users/${line.ref}`, User)));
    const query = new URLSearchParams({ 'filter[userId]': user.id });
    const earlier = line.again
      ? (await api.ask(`GET /conversations?${query}`, z.object({ conversations: z.array(Identified) })))
          .conversations[0]
      : undefined;
    const wanted = {
      type: 'personal',
      participants: [{ userId: user.id }],
      metadata: { [OUR_ID]: line.ref },
    };
    const { id } =
      earlier ??
      (await api.ask('POST /conversations', z.object({ conversation: Identified }), wanted)).conversation;
    return { id, userId: user.id };
  },

  async brief(line, link, opening) {
    const { connection, ref } = line;
    const passTo = (switchboardIntegration: string, metadata?: object): Promise<unknown> =>
      apiOf(line).tell(`POST /conversations/${link.id}/passControl`, { switchboardIntegration, metadata });
    const active = line.again ? await inControl(line, link) : undefined;
    if (line.again && active === WORKSPACE && (await messagesOf(line, link)).length) return;
    // Otherwise the first message opens a ticket, with none of its fields.
    if (active !== connection.integration) await passTo(connection.integration);
    // There is no bulk call, so the history is one text. The customer's last words follow as their own.
    const text = opening.history.findLast(({ role }) => role === 'user')?.content ?? '';
    const brief = note(`${ref}-brief`, `${summary(opening)}\n\n${transcript(opening.history)}`);
    const first = await post(line, link, brief, { id: `${ref}-last`, text });
    await passTo(WORKSPACE, ticketFields(connection, opening, first));
  },

  async relay(line, link, message) {
    // With nobody in control, a customer's message would open a second ticket.
    const active = await inControl(line, link);
    const gone = active !== WORKSPACE && (link.passed || active !== line.connection.integration);
    await post(line, link, gone ? note(message.id, afterFinish(message.text)) : message);
    return gone ? 'gone' : undefined;
  },

  async close(line, link, reason) {
    if ((await inControl(line, link)) !== WORKSPACE) return;
    await post(line, link, note(`${line.ref}-close`, ending(reason)));
    await apiOf(line).tell(`POST /conversations/${link.id}/releaseControl`, {});
  },

  async read(line, link) {
    const active = await inControl(line, link);
    const messages = await messagesOf(line, link, link.after ? 'after' : 'before', link.after);
    const events = messages.filter(isReply).map(said);
    // While control has never been seen to leave us, the pass may be under way or have failed.
    const passed = link.passed || events.length > 0 || active !== line.connection.integration;
    if (passed && active !== WORKSPACE) events.push({ type: 'finished', id: 'finished' });
    return { events, link: { ...link, after: messages.at(-1)?.id ?? link.after, passed } };
  },

  isGenuine: ({ secret }, { headers }) => isSame(headers['x-api-key'], secret),

  receive: (_connection, { body }) => ({
    notices: z
      .object({ events: z.array(Event) })
      .parse(body)
      .events.flatMap(noticesOf),
  }),

  async verify(line, path) {
    const { integration, secret, app_id } = line.connection;
    const api = apiOf(line);
    const boards = await api
      .ask(
        'GET /switchboards',
        z.object({ switchboards: z.array(Identified.extend({ enabled: z.boolean() })) }),
      )
      .catch(onStatus(401, () => 'Zendesk refuses key_id and key_secret.'))
      .catch(onStatus(403, () => `The key is not an app-scope key of the app ${app_id}.`))
      .catch(onStatus(404, () => `Zendesk has no app ${app_id} at this url.`));
    if (typeof boards === 'string') return [boards];
    const board = boards.switchboards.find(({ enabled }) => enabled);
    if (!board) return ['The app has no switchboard that is enabled.'];

    const Member = z.object({
      name: z.string(),
      integrationId: z.string(),
      deliverStandbyEvents: z.boolean(),
    });
    const { switchboardIntegrations: members } = await api.ask(
      `GET /switchboards/${board.id}/switchboardIntegrations`,
      z.object({ switchboardIntegrations: z.array(Member) }),
    );
    const ours = members.find(({ name }) => name === integration);
    if (!ours) return [`The switchboard has no integration named ${integration}.`];
    const Hook = z.object({
      target: z.string(),
      secret: z.string().optional(),
      triggers: z.array(z.string()),
    });
    const { webhooks } = await api.ask(
      `GET /integrations/${ours.integrationId}/webhooks`,
      z.object({ webhooks: z.array(Hook) }),
    );
    const hook = webhooks.find(({ target }) => target.endsWith(path));
    return found(
      !members.some(({ name }) => name === WORKSPACE) &&
        `The switchboard has no ${WORKSPACE}. Turn on Agent Workspace.`,
      !ours.deliverStandbyEvents &&
        `${integration} needs deliverStandbyEvents, or replies come only by polling.`,
      !hook && `${integration} has no webhook whose target ends with ${path}.`,
      /^http:\/\/(?!127\.0\.0\.1[:/])/.test(hook?.target ?? '') &&
        "The webhook's target must use https, since each callback carries the secret.",
      hook?.secret !== undefined && hook.secret !== secret && "The secret is not the webhook's secret.",
      ...TRIGGERS.map(
        (trigger) =>
          hook?.triggers.includes(trigger) === false && `The webhook lacks the trigger ${trigger}.`,
      ),
    );
  },
};
