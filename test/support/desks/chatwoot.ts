import { createHmac } from 'node:crypto';
import { MockDesk, type Asked, type Json, type Reply, type Ticket } from './mock-desk';

const KINDS = ['incoming', 'outgoing', 'activity', 'template'];
const ANA = { id: 5, name: 'Ana', type: 'user' };
const NOT_FOUND: Reply = [404, { error: 'Resource could not be found' }];

/** An API inbox, number 3 of account 1. */
export class MockChatwoot extends MockDesk {
  readonly contacts: Json[] = [];
  readonly conversations: Json[] = [];
  surveys = false;
  private ids = 900;

  settings(): Record<string, unknown> {
    const { url, secret } = this;
    return {
      type: 'chatwoot',
      url,
      account_id: 1,
      inbox_id: 3,
      token: 'user-token',
      secret,
      teams: { refunds: 7 },
    };
  }

  tickets(): Ticket[] {
    return this.conversations.map(({ messages, status }) => ({
      shown: messages.map(({ shown }: Json) => shown).join('\n'),
      customer: messages.filter((each: Json) => each.message_type === 0).map(({ shown }: Json) => shown),
      open: status !== 'resolved',
    }));
  }

  say(ticket: number, content: string | null, more: Json = {}): Promise<void> {
    return this.add(this.conversations[ticket], { content, message_type: 1, sender: ANA, ...more });
  }

  async note(ticket: number, content: string): Promise<void> {
    await this.say(ticket, content, { private: true });
    await this.say(ticket, content, { message_type: 3, sender: undefined });
    await this.say(ticket, content, { message_type: 2, sender: undefined });
  }

  finish(ticket: number): Promise<void> {
    return this.setStatus(this.conversations[ticket], 'resolved');
  }

  assign(ticket: number): Promise<void> {
    const conversation = this.conversations[ticket];
    conversation.meta.assignee = ANA;
    return this.hook({ event: 'conversation_updated', ...this.view(conversation) });
  }

  async rate(ticket: number, rating: number, feedback_message: string): Promise<void> {
    const conversation = this.conversations[ticket];
    await this.hook({
      event: 'message_updated',
      id: ++this.ids,
      message_type: 'template',
      content_type: 'input_csat',
      content_attributes: { submitted_values: { csat_survey_response: { rating, feedback_message } } },
      conversation: this.view(conversation),
    });
  }

  private view({ messages, source_id, ...conversation }: Json): Json {
    return { ...conversation, contact_inbox: { source_id } };
  }

  private hook(event: Json): Promise<void> {
    const body = JSON.stringify(event);
    return this.call({
      body,
      headers: (secret, seconds) => ({
        'x-chatwoot-timestamp': String(seconds),
        'x-chatwoot-signature': `sha256=${createHmac('sha256', secret).update(`${seconds}.${body}`).digest('hex')}`,
      }),
    });
  }

  private setStatus(conversation: Json, status: string): Promise<void> {
    conversation.status = status;
    return this.hook({ event: 'conversation_status_changed', ...this.view(conversation) });
  }

  private add(conversation: Json, fields: Json): Promise<void> {
    const message = { id: ++this.ids, private: false, source_id: null, content_type: 'text', ...fields };
    // The dashboard reads every message as Markdown.
    conversation.messages.push({
      ...message,
      shown: (message.content ?? '').replace(/\\([!-/:-@[-`{-~])/g, '$1'),
    });
    return this.hook({
      event: 'message_created',
      ...message,
      message_type: KINDS[message.message_type],
      conversation: this.view(conversation),
    });
  }

  private posted(conversation: Json, { content, message_type = 'outgoing', ...rest }: Json): Reply {
    if (content.length > 150_000) return [422, { message: 'Content is too long', attributes: ['content'] }];
    const unescaped = content.replace(/\\./g, '');
    this.triggered.push(...(unescaped.match(/\[.*\]\(.*\)|\*\w+\*/g) ?? []));
    if (message_type === 'outgoing')
      this.triggered.push(...(content.match(/\{\{|\{%|\(mention:\/\//g) ?? []));
    if (message_type === 'incoming' && conversation.status === 'resolved')
      void this.setStatus(conversation, 'open');
    const sender = message_type === 'incoming' ? { type: 'contact' } : { id: 1, name: 'Owner', type: 'user' };
    void this.add(conversation, { content, message_type: KINDS.indexOf(message_type), sender, ...rest });
    return [200, { id: this.ids }];
  }

  private onConversation(conversation: Json, route: string, { body, query }: Asked): Reply {
    switch (route) {
      case 'GET ':
        return [200, this.view(conversation)];
      case 'GET /messages': {
        const all = conversation.messages.map(({ shown, ...message }: Json) => message);
        const after = all.filter(({ id }: Json) => id > Number(query.get('after')));
        return [200, { payload: query.has('after') ? after.slice(0, 100) : all.slice(-20) }];
      }
      case 'POST /messages':
        return this.posted(conversation, body);
      case 'POST /labels':
        conversation.labels = body.labels;
        return [200, {}];
      case 'POST /toggle_priority':
        if (!['low', 'medium', 'high', 'urgent'].includes(body.priority))
          return [422, { error: 'Bad priority' }];
        conversation.priority = body.priority;
        return [200, {}];
      case 'POST /toggle_status':
        void this.setStatus(
          conversation,
          body.status ?? (conversation.status === 'open' ? 'resolved' : 'open'),
        );
        return [200, {}];
      default:
        return NOT_FOUND;
    }
  }

  protected answer(asked: Asked): Reply {
    const { method, headers, body, query } = asked;
    const surveyed = this.conversations.find(
      ({ uuid }) => asked.path === `/public/api/v1/csat_survey/${uuid}`,
    );
    if (surveyed && method === 'PUT') {
      surveyed.rated = body.message.submitted_values.csat_survey_response;
      return [200, {}];
    }
    if (headers['api_access_token'] !== 'user-token') return [401, { error: 'Invalid Access Token' }];
    const path = asked.path.replace('/api/v1/accounts/1', '');
    const [, id, rest] = /^\/conversations\/(\d+)(.*)/.exec(path) ?? [];
    const conversation = this.conversations.find((each) => each.id === Number(id));
    if (conversation) return this.onConversation(conversation, `${method} ${rest}`, asked);

    switch (`${method} ${path}`) {
      case 'GET /inboxes/3':
        return [
          200,
          {
            id: 3,
            name: 'Handback',
            channel_type: 'Channel::Api',
            secret: this.secret,
            webhook_url: this.callbackUrl,
            csat_survey_enabled: this.surveys,
          },
        ];
      case 'GET /teams':
        return [200, [{ id: 7, name: 'refunds' }]];
      case 'POST /contacts':
        if (
          this.contacts.some((each) =>
            ['identifier', 'email'].some((key) => body[key] && each[key] === body[key]),
          )
        )
          return [422, { message: 'Identifier has already been taken', attributes: ['identifier'] }];
        this.contacts.push({ ...body, id: ++this.ids });
        return [200, { payload: { contact: { id: this.ids } } }];
      case 'POST /contact_inboxes/filter': {
        const contact = this.contacts.find(({ source_id }) => source_id === body.source_id);
        return contact ? [200, contact] : NOT_FOUND;
      }
      case 'GET /conversations': {
        const found = this.conversations.filter(({ source_id }) => source_id === query.get('source_id'));
        return [200, { data: { payload: found.map((each) => this.view(each)) } }];
      }
      // The inbox is not locked to a single conversation, so a repeat makes another.
      case 'POST /conversations':
        if (Object.values(body.custom_attributes ?? {}).some((value) => String(value).length > 1500))
          return [422, { message: 'Custom attributes are too long', attributes: ['custom_attributes'] }];
        this.conversations.push({
          ...body,
          id: ++this.ids,
          uuid: `uuid-${this.ids}`,
          meta: {},
          messages: [],
        });
        return [200, { id: this.ids }];
      default:
        return NOT_FOUND;
    }
  }
}
