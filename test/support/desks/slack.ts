import { createHmac } from 'node:crypto';
import { MockDesk, type Asked, type Callback, type Json, type Reply, type Ticket } from './mock-desk';

const BURST = 5;
const failed = (error: string): Reply => [200, { ok: false, error }];
const ok = (fields: Json, headers?: Record<string, string>): Reply => [200, { ok: true, ...fields }, headers];
const decode = (text: string): string =>
  text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

/** A workspace whose bot is in the channel C1 and no other. */
export class MockSlack extends MockDesk {
  readonly messages: Json[] = [];
  /** Some workspaces let no bot read a thread. */
  readsThreads = true;
  /** When the channel has room for a whole burst again, at one post a second. */
  private drainedAt = 0;

  settings(): Record<string, unknown> {
    return {
      type: 'slack',
      url: this.url,
      token: 'xoxb-test',
      secret: this.secret,
      channel: 'C1',
      users: ['U7'],
    };
  }

  roots(): Json[] {
    return this.messages.filter(({ thread_ts }) => !thread_ts);
  }

  buttons(ticket: number): Json[] {
    return this.roots()[ticket].blocks.flatMap((block: Json) =>
      block.type === 'actions' ? block.elements : [],
    );
  }

  tickets(): Ticket[] {
    return this.roots().map((root, ticket) => {
      const thread = this.messages
        .filter(({ thread_ts }) => thread_ts === root.ts)
        .map(({ text }) => decode(text));
      return {
        shown: [...root.blocks.map(({ text }: Json) => decode(text?.text ?? '')), ...thread].join('\n'),
        customer: thread.flatMap((text) => /^Customer: (.*)/s.exec(text)?.[1] ?? []),
        open: this.buttons(ticket).length > 0,
      };
    });
  }

  write(ticket: number, text: string, more: Json = {}): Promise<void> {
    return this.add({ user: 'U7', text, thread_ts: this.roots()[ticket].ts, ...more });
  }

  say(ticket: number, text: string): Promise<void> {
    return this.write(ticket, `!r ${text}`);
  }

  async note(ticket: number, text: string): Promise<void> {
    await this.write(ticket, text);
    await this.write(ticket, `!r ${text}`, { user: 'U9' });
    await this.write(ticket, `!r ${text}`, { bot_id: 'B2' });
    await this.write(ticket, `!r ${text}`, { subtype: 'me_message' });
  }

  finish(ticket: number): Promise<void> {
    return this.click(ticket, 'Finish');
  }

  click(ticket: number, label: string, user = 'U7'): Promise<void> {
    const button = this.buttons(ticket).find(({ text }) => text.text === label);
    const payload = JSON.stringify({
      type: 'block_actions',
      user: { id: user },
      channel: { id: 'C1' },
      message: { ts: this.roots()[ticket].ts },
      actions: [{ ...button, action_ts: String(Date.now() / 1000) }],
    });
    return this.call(
      this.signed(new URLSearchParams({ payload }).toString(), 'application/x-www-form-urlencoded'),
    );
  }

  signed(body: string, type = 'application/json'): Callback {
    return {
      body,
      headers: (secret, seconds) => ({
        'content-type': type,
        'x-slack-request-timestamp': String(seconds),
        'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${seconds}:${body}`).digest('hex')}`,
      }),
    };
  }

  private add(fields: Json): Promise<void> {
    const ts = `${Math.floor(Date.now() / 1000)}.${String(this.messages.length + 1).padStart(4, '0')}00`;
    const message = { type: 'message', ts, ...fields };
    this.messages.push(message);
    const event = { ...message, channel: 'C1' };
    return this.call(this.signed(JSON.stringify({ type: 'event_callback', event_id: `Ev${ts}`, event })));
  }

  private posted({ channel, ...message }: Json): Reply {
    const { text, blocks = [], thread_ts, mrkdwn = true } = message;
    const wait = this.drainedAt - Date.now() - (BURST - 1) * 1000;
    if (wait > 0)
      return [429, { ok: false, error: 'ratelimited' }, { 'retry-after': String(Math.ceil(wait / 1000)) }];
    this.drainedAt = Math.max(this.drainedAt, Date.now()) + 1000;
    if (thread_ts && !this.roots().some(({ ts }) => ts === thread_ts)) return failed('thread_not_found');
    if (text.length > 4000) return failed('msg_too_long');
    if (blocks.length > 50 || blocks.some((block: Json) => block.text?.text.length > 3000))
      return failed('invalid_blocks');
    const marked = blocks
      .flatMap((block: Json) => (block.text?.type === 'mrkdwn' ? block.text.text : []))
      .join();
    this.triggered.push(...(`${text}${marked}`.match(/<[^>]+>/g) ?? []));
    this.triggered.push(...(`${mrkdwn ? text : ''}${marked}`.match(/\*\w+\*/g) ?? []));
    void this.add({ ...message, user: 'UBOT', bot_id: 'B1' });
    return ok({ channel, ts: this.messages.at(-1).ts });
  }

  private list(messages: Json[], query: URLSearchParams): Reply {
    const all = messages.filter(({ ts }) => Number(ts) > Number(query.get('oldest')));
    const from = Number(query.get('cursor'));
    const has_more = all.length > from + 15;
    return ok({
      messages: all
        .slice(from, from + 15)
        .map(({ metadata, ...rest }) => (query.has('include_all_metadata') ? { ...rest, metadata } : rest)),
      has_more,
      response_metadata: { next_cursor: has_more ? String(from + 15) : '' },
    });
  }

  protected answer({ path, headers, body, query }: Asked): Reply {
    if (headers.authorization !== 'Bearer xoxb-test') return failed('invalid_auth');
    if ((body.channel ?? query.get('channel') ?? 'C1') !== 'C1') return failed('not_in_channel');
    switch (path) {
      case '/auth.test':
        return ok(
          { user_id: 'UBOT', bot_id: 'B1', team_id: 'T1' },
          { 'x-oauth-scopes': 'chat:write,channels:history,users:read' },
        );
      case '/users.info':
        return ok({ user: { id: query.get('user'), profile: { display_name: 'Ana', real_name: 'Ana' } } });
      case '/chat.postMessage':
        return this.posted(body);
      case '/chat.update':
        Object.assign(
          this.roots().find(({ ts }) => ts === body.ts),
          { text: body.text, blocks: body.blocks },
        );
        return ok({});
      case '/conversations.history':
        return this.list(this.roots().toReversed(), query);
      case '/conversations.replies':
        if (!this.readsThreads) return failed('not_allowed_token_type');
        return this.list(
          this.messages.filter(({ ts, thread_ts }) => [ts, thread_ts].includes(query.get('ts'))),
          query,
        );
      default:
        return failed('unknown_method');
    }
  }
}
