import { SurveyAnswer, type ConnectionOf, type DeskOpening } from '@handback/contracts';
import { textOf } from '@handback/language';
import { DeskError, type Heard, type Line, type Link, type Relayed } from '@handback/runtime';
import { z } from 'zod';
import { onStatus, restApi, under, type Api } from '../call';
import { found, type Desk } from '../desk';
import { isSigned, type Scheme } from '../signatures';
import { afterFinish, customerName, ending, partsOf, summary, transcript } from '../wording';

type Chatwoot = ConnectionOf<'chatwoot'>;
/** `after`: the last message that was read. */
type ChatwootLink = Link & { after?: number };

const MAX_TEXT = 140_000;
const MAX_ATTRIBUTE = 1500;
const PAGE = 100;

const SCHEME: Scheme = {
  timeHeader: 'x-chatwoot-timestamp',
  signatureHeader: 'x-chatwoot-signature',
  label: 'sha256',
  lead: (time) => `${time}.`,
};

const Identified = z.object({ id: z.number() });
const Listed = Identified.extend({ custom_attributes: z.record(z.string(), z.unknown()).nullish() });
const Named = Identified.extend({ name: z.string().nullish() });
const Conversation = Identified.extend({
  uuid: z.string().optional(),
  status: z.string(),
  meta: z.object({ assignee: Named.nullish() }).optional(),
});
const Message = Identified.extend({
  content: z.string().nullish(),
  message_type: z.union([z.number(), z.string()]),
  private: z.boolean().nullish(),
  source_id: z.string().nullish(),
  sender: z.object({ name: z.string().nullish(), type: z.string().nullish() }).nullish(),
  attachments: z.array(z.object({ data_url: z.string().nullish() })).nullish(),
  content_attributes: z.record(z.string(), z.unknown()).nullish(),
});
type Message = z.infer<typeof Message>;
const Rated = z.object({
  csat_survey_response: z.object({
    rating: SurveyAnswer.shape.score,
    feedback_message: z.string().nullish(),
  }),
});
const Inbox = z.object({
  channel_type: z.string(),
  secret: z.string().nullish(),
  webhook_url: z.string().nullish(),
  csat_survey_enabled: z.boolean().nullish(),
});

/** Every message is shown as Markdown, and a note is also run as Liquid and searched for mentions. */
const plain = (text: string): string =>
  text.replace(
    /[\\`*[\]<>~^|{}]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|(?<=\{)%|(?<=mention):|&(?=#?\w+;)|(?<=^ {0,3})[#=+-]/gimu,
    '\\$&',
  );

const apiOf = (
  { connection, signal }: Line<Chatwoot>,
  base = `/api/v1/accounts/${connection.account_id}`,
): Api =>
  restApi('Chatwoot', under(connection.url, base), {
    headers: { api_access_token: connection.token },
    lane: { name: connection.url, every: 25, burst: 200 },
    signal,
  });

const conversationOf = (line: Line<Chatwoot>, { id }: Link): Promise<z.infer<typeof Conversation>> =>
  apiOf(line).ask(`GET /conversations/${id}`, Conversation);

const inboxOf = (line: Line<Chatwoot>): Promise<z.infer<typeof Inbox>> =>
  apiOf(line).ask(`GET /inboxes/${line.connection.inbox_id}`, Inbox);

async function messagesAfter(line: Line<Chatwoot>, link: Link, after = 0): Promise<Message[]> {
  const route = `GET /conversations/${link.id}/messages?after=${after}`;
  const { payload } = await apiOf(line).ask(route, z.object({ payload: z.array(Message) }));
  const last = Math.max(...payload.map(({ id }) => id));
  return payload.length < PAGE || last <= after
    ? payload
    : [...payload, ...(await messagesAfter(line, link, last))];
}

async function post(
  line: Line<Chatwoot>,
  link: Link,
  kind: 'customer' | 'note',
  ...messages: Relayed[]
): Promise<void> {
  const there = line.again ? await messagesAfter(line, link) : [];
  const how =
    kind === 'note'
      ? { message_type: 'outgoing', private: true }
      : { message_type: 'incoming', private: false };
  for (const { id, text } of messages.flatMap((message) => partsOf(message, MAX_TEXT, plain)))
    if (!there.some(({ source_id }) => source_id === id))
      await apiOf(line)
        .tell(`POST /conversations/${link.id}/messages`, { content: text, source_id: id, ...how })
        .catch(
          // A conversation's own rate limit is answered with 422.
          onStatus(422, ({ message }) =>
            Promise.reject(new DeskError(message, { lasting: !message.includes('Too many messages') })),
          ),
        );
}

/** Only a caller whom the application vouches for is tied to their earlier conversations. */
async function contactOf(line: Line<Chatwoot>, opening: DeskOpening): Promise<number> {
  const api = apiOf(line);
  const identifier = `handback:${opening.projectId}:${line.connection.inbox_id}:${opening.userId ?? opening.sessionId}`;
  const key = { inbox_id: Number(line.connection.inbox_id), source_id: identifier };
  const name = (customerName(opening) ?? 'Customer').slice(0, 200);
  const contact = await api
    .ask('POST /contacts', z.object({ payload: z.object({ contact: Identified }) }), {
      ...key,
      identifier,
      name,
    })
    .then(
      ({ payload }) => payload.contact,
      onStatus(422, () => api.ask('POST /contact_inboxes/filter', Identified, key)),
    );
  return contact.id;
}

function heardIn(message: Message): Heard[] {
  const { id, message_type, sender, content, attachments, content_attributes } = message;
  const rated = Rated.safeParse(content_attributes?.['submitted_values']).data?.csat_survey_response;
  if (rated)
    return [
      {
        type: 'survey',
        id: `survey:${id}`,
        score: rated.rating,
        comment: rated.feedback_message?.slice(0, 2000),
      },
    ];
  const isReply =
    (message_type === 1 || message_type === 'outgoing') && !message.private && !message.source_id;
  if (!isReply || sender?.type !== 'user' || content_attributes?.['deleted']) return [];
  const text = [content, ...(attachments ?? []).map(({ data_url }) => data_url)].filter(Boolean).join('\n');
  return [{ type: 'said', id: `message:${id}`, order: id, name: sender.name ?? undefined, text }];
}

function heardOf({ status, meta }: z.infer<typeof Conversation>, survey?: object): Heard[] {
  const name = meta?.assignee?.name ?? undefined;
  if (status === 'resolved') return [{ type: 'finished', id: 'finished', name, survey }];
  return meta?.assignee ? [{ type: 'joined', id: 'joined', order: 0, name }] : [];
}

/** A conversation in an API inbox for each transfer. */
export const chatwoot: Desk<Chatwoot, ChatwootLink> = {
  async open(line, opening) {
    const { connection, ref, again } = line;
    const api = apiOf(line);
    if (again) {
      const { data } = await api.ask(
        `GET /conversations?inbox_id=${connection.inbox_id}&source_id=${ref}&status=all`,
        z.object({ data: z.object({ payload: z.array(Listed) }) }),
      );
      // The filter is not in Chatwoot's published API, and a wrong match would be another customer's conversation.
      const earlier = data.payload.find(
        ({ custom_attributes }) => custom_attributes?.['handback_transfer'] === ref,
      );
      if (earlier) return { id: String(earlier.id) };
    }
    const attributes = Object.entries({ ...opening.metadata, queue: opening.queue, handback_transfer: ref });
    const { id } = await api.ask('POST /conversations', Identified, {
      inbox_id: Number(connection.inbox_id),
      contact_id: await contactOf(line, opening),
      source_id: ref,
      status: 'open',
      team_id: Number(connection.teams[opening.queue]) || undefined,
      custom_attributes: Object.fromEntries(
        attributes.map(([key, value]) => [key, textOf(value).slice(0, MAX_ATTRIBUTE)]),
      ),
    });
    return { id: String(id) };
  },

  async brief(line, link, opening) {
    const api = apiOf(line);
    const labels = [...opening.skills, ...opening.tags].map((label) =>
      label.replace(/[^\p{L}\p{N}_-]+/gu, '-'),
    );
    await api.tell(`POST /conversations/${link.id}/toggle_priority`, {
      priority: opening.priority === 'critical' ? 'urgent' : opening.priority,
    });
    if (labels.length) await api.tell(`POST /conversations/${link.id}/labels`, { labels });
    // As a note, the bot's lines do not count as the team's first reply.
    await post(line, link, 'note', {
      id: `${line.ref}-brief`,
      text: `${summary(opening)}\n\n${transcript(opening.history)}`,
    });
  },

  async relay(line, link, { id, text }) {
    // A customer's message would reopen the conversation, and hide that the person had finished.
    const gone = (await conversationOf(line, link)).status === 'resolved';
    await post(line, link, gone ? 'note' : 'customer', { id, text: gone ? afterFinish(text) : text });
    return gone ? 'gone' : undefined;
  },

  async close(line, link, reason) {
    if ((await conversationOf(line, link)).status === 'resolved') return;
    await post(line, link, 'note', { id: `${line.ref}-close`, text: ending(reason) });
    await apiOf(line).tell(`POST /conversations/${link.id}/toggle_status`, { status: 'resolved' });
  },

  async rate(line, link, { score, comment }) {
    const { uuid } = await conversationOf(line, link);
    await apiOf(line, '/public/api/v1').tell(`PUT /csat_survey/${uuid}`, {
      message: { submitted_values: { csat_survey_response: { rating: score, feedback_message: comment } } },
    });
  },

  async read(line, link) {
    // The status is read first, so that every message from before a finish is among those read.
    const conversation = await conversationOf(line, link);
    const messages = await messagesAfter(line, link, link.after);
    const surveys = conversation.status === 'resolved' && (await inboxOf(line)).csat_survey_enabled;
    return {
      events: [...messages.flatMap(heardIn), ...heardOf(conversation, surveys ? {} : undefined)],
      link: { ...link, after: Math.max(link.after ?? 0, ...messages.map(({ id }) => id)) },
    };
  },

  isGenuine: ({ secret }, callback) => isSigned(SCHEME, secret, callback),

  receive(_connection, { body }) {
    const { event } = z.object({ event: z.string() }).parse(body);
    let notice = { id: '', events: [] as Heard[] };
    if (event === 'message_created' || event === 'message_updated') {
      const message = Message.extend({ conversation: Identified }).parse(body);
      const events = heardIn(message).filter(({ type }) => event === 'message_created' || type === 'survey');
      notice = { id: String(message.conversation.id), events };
    } else if (event === 'conversation_updated' || event === 'conversation_status_changed') {
      const conversation = Conversation.parse(body);
      notice = { id: String(conversation.id), events: heardOf(conversation) };
    }
    return { notices: notice.events.length ? [notice] : [] };
  },

  async verify(line, path) {
    const { secret, teams, inbox_id, account_id } = line.connection;
    const inbox = await inboxOf(line)
      .catch(
        onStatus(
          401,
          () =>
            `Chatwoot refuses the token for account ${account_id}. Use a user's token, and behind nginx set "underscores_in_headers on".`,
        ),
      )
      .catch(onStatus(404, () => `Chatwoot has no inbox ${inbox_id} in account ${account_id} at this url.`));
    if (typeof inbox === 'string') return [inbox];
    const known = (await apiOf(line).ask('GET /teams', z.array(Identified))).map(({ id }) => String(id));
    return found(
      inbox.channel_type !== 'Channel::Api' && `Inbox ${inbox_id} is not an API inbox.`,
      !inbox.webhook_url?.endsWith(path) && `The inbox's webhook URL does not end with ${path}.`,
      inbox.secret != null && inbox.secret !== secret && "The secret is not the inbox's webhook secret.",
      ...Object.entries(teams).map(
        ([queue, id]) => !known.includes(id) && `Team ${id}, for the queue ${queue}, does not exist.`,
      ),
    );
  },
};
