import { MockDesk, type Asked, type Json, type Reply, type Ticket } from './mock-desk';

const WORKSPACE = {
  id: 's2',
  name: 'zd-agentWorkspace',
  integrationId: 'i2',
  integrationType: 'zd:agentWorkspace',
};
const OURS = { id: 's1', name: 'handback', integrationId: 'i1', integrationType: 'custom' };
const error = (status: number, code: string, title: string): Reply => [status, { errors: [{ code, title }] }];
const NOT_FOUND = error(404, 'not_found', 'Not found');

/** Sunshine Conversations for the app `app1`, which allows one conversation a user. */
export class MockZendesk extends MockDesk {
  readonly users: Json[] = [];
  readonly conversations: Json[] = [];
  /** Each pass to the workspace opens one. */
  readonly opened: { conversation: Json; metadata: Json }[] = [];
  deliverStandbyEvents = true;
  private ids = 0;

  settings(): Record<string, unknown> {
    const { url, secret } = this;
    return {
      type: 'zendesk',
      url,
      app_id: 'app1',
      key_id: 'key',
      key_secret: 'key-secret',
      secret,
      groups: { refunds: 3600012 },
      fields: { order_id: 3600099 },
    };
  }

  tickets(): Ticket[] {
    return this.opened.map(({ conversation: { messages, activeSwitchboardIntegration }, metadata }) => {
      const first = messages.findIndex(({ id }: Json) => id === metadata.first_message_id);
      const visible: Json[] = messages.slice(first < 0 ? -10 : first);
      return {
        shown: visible.map(({ content }) => content.text).join('\n'),
        customer: visible.filter(({ author }) => author.type === 'user').map(({ content }) => content.text),
        open: activeSwitchboardIntegration === WORKSPACE,
      };
    });
  }

  say(ticket: number, text: string): Promise<void> {
    return this.add(this.opened[ticket]?.conversation, {
      author: { type: 'business', displayName: 'Ana', subtypes: ['agent'] },
      content: { type: 'text', text },
      metadata: { '__zendesk_msg.agent.id': '5' },
    });
  }

  /** A ticket's notes never enter this API. Other teams' conversations do. */
  note(_ticket: number, text: string): Promise<void> {
    const message = { id: this.id(), author: { type: 'business' }, content: { type: 'text', text } };
    return this.hook('conversation:message', { id: this.id() }, { message });
  }

  finish(ticket: number): Promise<void> {
    return this.release(this.opened[ticket]?.conversation);
  }

  failTransfer(ticket: number, message: string): Promise<void> {
    const conversation = this.opened[ticket]?.conversation;
    conversation.activeSwitchboardIntegration = OURS;
    return this.hook('switchboard:passControl:failure', conversation, {
      error: { code: 'bad_request', message },
    });
  }

  private id(): string {
    return (++this.ids).toString(16).padStart(24, '0');
  }

  private hook(type: string, { id, activeSwitchboardIntegration }: Json, payload: Json = {}): Promise<void> {
    const conversation = { id, type: 'personal', activeSwitchboardIntegration };
    const event = {
      id: this.id(),
      type,
      createdAt: new Date().toISOString(),
      payload: { conversation, ...payload },
    };
    const body = JSON.stringify({
      app: { id: 'app1' },
      webhook: { id: 'wh1', version: 'v2' },
      events: [event],
    });
    return this.call({ body, headers: (secret) => ({ 'x-api-key': secret }) });
  }

  private release(conversation: Json): Promise<void> {
    conversation.activeSwitchboardIntegration = undefined;
    return this.hook('switchboard:releaseControl', conversation, { reason: 'ticketClosed' });
  }

  private add(conversation: Json, fields: Json): Promise<void> {
    const message = { id: this.id(), received: new Date().toISOString(), ...fields };
    conversation.messages.push(message);
    return this.hook('conversation:message', conversation, { message });
  }

  private pass(conversation: Json, { switchboardIntegration, metadata = {} }: Json): Reply {
    const target = [WORKSPACE, OURS].find(({ name }) => name === switchboardIntegration);
    const priority = metadata['dataCapture.systemField.priority'] ?? 'normal';
    if (!target) return error(400, 'bad_request', 'Invalid switchboard target');
    if (JSON.stringify(metadata).length > 4096 || !['low', 'normal', 'high', 'urgent'].includes(priority))
      return error(400, 'bad_request', 'Invalid metadata');
    conversation.activeSwitchboardIntegration = target;
    if (target === WORKSPACE) this.opened.push({ conversation, metadata });
    void this.hook('switchboard:passControl', conversation);
    return [200, {}];
  }

  private page(messages: Json[], query: URLSearchParams): Reply {
    const [after, before] = [query.get('page[after]'), query.get('page[before]')];
    const all = messages.filter(({ id }) => (after ? id > after : !before || id < before));
    const page = after ? all.slice(0, 100) : all.slice(-100);
    return [
      200,
      {
        messages: page,
        meta: { hasMore: all.length > 100, afterCursor: page.at(-1)?.id, beforeCursor: page[0]?.id },
      },
    ];
  }

  private onConversation(conversation: Json, route: string, { body, query }: Asked): Reply {
    const { messages, ...view } = conversation;
    switch (route) {
      case 'GET ':
        return [200, { conversation: view }];
      case 'GET /messages':
        return this.page(messages, query);
      case 'POST /messages':
        if (!body.content.text || body.content.text.length > 4096)
          return error(400, 'bad_request', 'Invalid text');
        if (body.author.type === 'business')
          this.triggered.push(...(body.content.text.match(/%[([{]/g) ?? []));
        if (!conversation.activeSwitchboardIntegration && body.author.type === 'user')
          this.pass(conversation, { switchboardIntegration: WORKSPACE.name });
        void this.add(conversation, body);
        return [201, { messages: messages.slice(-1) }];
      case 'POST /passControl':
        return this.pass(conversation, body);
      case 'POST /releaseControl':
        void this.release(conversation);
        return [200, {}];
      default:
        return NOT_FOUND;
    }
  }

  protected answer(asked: Asked): Reply {
    const { method, headers, body, query } = asked;
    if (headers.authorization !== `Basic ${btoa('key:key-secret')}`)
      return error(401, 'unauthorized', 'Invalid key id or secret');
    const path = asked.path.replace('/sc/v2/apps/app1', '');
    const [, id, rest] = /^\/conversations\/(\w+)(.*)/.exec(path) ?? [];
    const conversation = this.conversations.find((each) => each.id === id);
    if (conversation) return this.onConversation(conversation, `${method} ${rest}`, asked);
    const user = this.users.find(({ externalId }) => path === `/users/${externalId}`);
    if (user) return [200, { user }];
    const ownedBy = (userId: unknown): Json[] =>
      this.conversations.filter(({ participants }) => participants[0].userId === userId);

    switch (`${method} ${path}`) {
      case 'GET /switchboards':
        return [200, { switchboards: [{ id: 'sb1', enabled: true }] }];
      case 'GET /switchboards/sb1/switchboardIntegrations':
        return [
          200,
          {
            switchboardIntegrations: [
              { ...WORKSPACE, deliverStandbyEvents: false },
              { ...OURS, deliverStandbyEvents: this.deliverStandbyEvents },
            ],
          },
        ];
      case 'GET /integrations/i1/webhooks': {
        const triggers = [
          'conversation:message',
          'switchboard:passControl',
          'switchboard:passControl:failure',
          'switchboard:releaseControl',
        ];
        return [200, { webhooks: [{ target: this.callbackUrl, secret: this.secret, triggers }] }];
      }
      case 'POST /users':
        if (this.users.some(({ externalId }) => externalId === body.externalId))
          return error(409, 'conflict', 'User already exists');
        this.users.push({ ...body, id: this.id() });
        return [201, { user: this.users.at(-1) }];
      case 'GET /conversations':
        return [
          200,
          { conversations: ownedBy(query.get('filter[userId]')).map(({ messages, ...view }) => view) },
        ];
      case 'POST /conversations':
        if (ownedBy(body.participants[0].userId).length)
          return error(400, 'bad_request', 'Multi-conversation is not enabled');
        this.conversations.push({ ...body, id: this.id(), messages: [] });
        return [201, { conversation: { id: this.conversations.at(-1).id } }];
      default:
        return NOT_FOUND;
    }
  }
}
