import {
  Handback,
  HandbackError,
  newIdempotencyKey,
  type CreatedSession,
  type SessionClient,
} from '@handback/client';
import { hear, NOTHING_HEARD, type Heard } from '../heard';
import { whileVisible } from '../while-visible';

export interface ChatOptions {
  url: string;
  projectId: string;
  /** The site's own route that opens a session. Without it the start is anonymous. */
  tokenUrl?: string;
  /** Whoever is signed in to the site. Another's conversation is never taken up. */
  customer?: string;
  locale?: string;
  storage: Storage;
}

interface Saved {
  id: string;
  token: string;
  customer?: string;
  open?: boolean;
}

interface Outgoing {
  text: string;
  key: string;
  /** The stream has shown it, though its request may still be under way. */
  echoed?: boolean;
  delivered?: boolean;
}

const RETRY_MS = 2000;

const isGone = (error: unknown): boolean =>
  error instanceof HandbackError && [401, 404].includes(error.status);

/** A customer's conversation, apart from how it is drawn. */
export class Chat {
  heard: Heard = NOTHING_HEARD;
  outbox: Outgoing[] = [];
  trouble?: 'start' | 'send';
  isOpen = false;
  private saved?: Saved;
  private starting?: Promise<void>;
  private stopFollowing?: () => void;
  private isSending = false;

  constructor(
    private readonly options: ChatOptions,
    private readonly onChange: () => void,
    /** Given back the text of a message that was refused. */
    private readonly onRefused: (text: string) => void,
  ) {}

  private get entry(): string {
    return `handback.chat ${this.options.url} ${this.options.projectId}`;
  }

  private session({ id, token }: Saved): SessionClient {
    return new Handback({ url: this.options.url, key: token, retries: 0 })
      .project(this.options.projectId)
      .session(id);
  }

  private keep(saved?: Saved): void {
    this.saved = saved;
    if (saved) this.options.storage.setItem(this.entry, JSON.stringify({ ...saved, open: this.isOpen }));
    else this.options.storage.removeItem(this.entry);
  }

  private follow(saved: Saved): void {
    const listen = async (signal: AbortSignal): Promise<void> => {
      for await (const event of this.session(saved).events({
        after: this.heard.messages.at(-1)?.id,
        signal,
      })) {
        this.heard = hear(this.heard, event);
        const sent = this.outbox.find(({ echoed }) => !echoed);
        if (sent && event.type === 'message' && event.data.role === 'user') sent.echoed = true;
        this.onChange();
      }
    };
    this.stopFollowing = whileVisible((signal) => listen(signal).catch(() => this.end()));
  }

  /** The session is erased, or its token no longer counts. */
  private end(): void {
    this.heard = { ...this.heard, ended: true, online: undefined };
    this.onChange();
  }

  private async create(): Promise<CreatedSession> {
    const { url, projectId, tokenUrl, locale } = this.options;
    if (!tokenUrl) return new Handback({ url, retries: 0 }).project(projectId).openAnonymously({ locale });
    const response = await fetch(tokenUrl, { method: 'POST' });
    if (!response.ok) throw new Error(`${tokenUrl} answered ${response.status}.`);
    return (await response.json()) as CreatedSession;
  }

  private start(): Promise<void> {
    const starting = async (): Promise<void> => {
      try {
        const { session, token } = await this.create();
        const saved = { id: session.id, token, customer: this.options.customer };
        this.trouble = undefined;
        this.keep(saved);
        this.follow(saved);
      } catch (error) {
        console.error('Handback: the chat could not start.', error);
        this.trouble = 'start';
      }
      this.starting = undefined;
      this.onChange();
    };
    return this.saved ? Promise.resolve() : (this.starting ??= starting());
  }

  /** Takes up the conversation that a page before this one left. */
  resume(): void {
    const saved = JSON.parse(this.options.storage.getItem(this.entry) ?? 'null') as Saved | null;
    if (!saved || saved.customer !== this.options.customer) return this.keep();
    this.saved = saved;
    this.isOpen = saved.open ?? false;
    this.follow(saved);
  }

  /** No session is made until the visitor first opens the chat. */
  show(isOpen: boolean): void {
    this.isOpen = isOpen;
    this.keep(this.saved);
    if (isOpen) void this.start();
    this.onChange();
  }

  startAfresh(): void {
    this.stopFollowing?.();
    this.keep();
    this.heard = NOTHING_HEARD;
    this.outbox = [];
    this.trouble = undefined;
    this.show(true);
  }

  /** Tries for as long as the failure is one that passes. The key makes it count once. */
  private async deliver({ text, key }: Outgoing): Promise<void> {
    await this.start();
    const { saved } = this;
    if (!saved) throw new Error('There is no session.');
    while (saved === this.saved) {
      try {
        await this.session(saved).say(text, { idempotencyKey: key });
        return;
      } catch (error) {
        if (!(error instanceof HandbackError && error.transient)) throw error;
        await new Promise((resolve) => setTimeout(resolve, error.retryAfterMs ?? RETRY_MS));
      }
    }
  }

  async send(text: string): Promise<void> {
    this.outbox.push({ text, key: newIdempotencyKey() });
    this.trouble = undefined;
    this.onChange();
    if (this.isSending) return;
    this.isSending = true;
    for (let next: Outgoing | undefined; (next = this.outbox.find(({ delivered }) => !delivered));) {
      const message = next;
      try {
        await this.deliver(message);
        message.delivered = true;
      } catch (error) {
        this.outbox = this.outbox.filter((each) => each !== message);
        this.trouble ??= 'send';
        this.onRefused(message.text);
        if (isGone(error)) this.end();
      }
      this.outbox = this.outbox.filter(({ delivered, echoed }) => !delivered || !echoed);
      this.onChange();
    }
    this.isSending = false;
  }
}
