import { setTimeout as sleep } from 'node:timers/promises';
import type { ChatReply, Message, SessionReply } from '@handback/contracts';
import { signedHeaders } from '@handback/runtime';
import { request } from 'undici';
import { ADMIN_KEY } from '../support/stack';
import { Chance } from './chance';
import type { ServiceName } from './cluster';
import type { Move, Script } from './scripts';
import { DESK_SECRET, PROJECT } from './shop';
import type { World } from './world';

/** Shorter than a freeze, so that a retry can overtake the first attempt. It grows with each failure. */
const ATTEMPT_MS = 4000;
const PAUSE_MS = 250;
const TRY_AGAIN = [429, 503, 504];

interface Call {
  path: string;
  body?: object;
  /** The same on every attempt. */
  id?: string;
  service?: ServiceName;
}

interface Answer<Body> {
  status: number;
  body: Body;
}

/** Plays one script over HTTP as a careful client would, and the desk and the reviewers with it. */
export class Customer {
  sessionId?: string;
  readonly startedAt = Date.now();
  openedAt?: number;
  /** What the API answered to each message that was waited for, by the move's place. */
  readonly replies: [place: number, messages: Message[], at: number][] = [];
  /** Of the reviewer who was told that theirs counted. */
  decision?: string;
  finished = false;
  private readonly chance: Chance;
  private giveUpAt = 0;
  private failures: string[] = [];

  constructor(
    private readonly world: World,
    readonly script: Script,
  ) {
    this.chance = new Chance([world.options.seed, 'customer', script.number]);
  }

  get name(): string {
    return `conversation ${this.script.number} (${this.script.request})`;
  }

  private get path(): string {
    return `/api/projects/${PROJECT}/sessions/${this.sessionId}`;
  }

  private async until<T>(attempt: () => Promise<T | undefined | false>): Promise<T> {
    for (; Date.now() < this.giveUpAt; await sleep(PAUSE_MS)) {
      const result = await attempt();
      if (result) return result;
    }
    throw new Error(`Nothing came of it in ${this.world.options.patience} s. ${this.failures.join(' ')}`);
  }

  private async attempt<Body>({ path, body, id = '', service = 'router' }: Call): Promise<Answer<Body>> {
    const json = body && JSON.stringify(body);
    const headers =
      service === 'router'
        ? {
            authorization: `Bearer ${ADMIN_KEY}`,
            ...(json && { 'content-type': 'application/json', 'idempotency-key': id }),
          }
        : await signedHeaders(DESK_SECRET, id, json ?? '', Date.now());
    const response = await request(this.chance.pick(this.world.cluster.copiesOf(service)).url + path, {
      method: json ? 'POST' : 'GET',
      headers,
      body: json,
      headersTimeout: ATTEMPT_MS * (1 + this.failures.length),
    });
    // A stream opens once its message is accepted, and that is all that a hurried customer waits for.
    if (!path.endsWith('/stream'))
      return { status: response.statusCode, body: (await response.body.json()) as Body };
    void response.body.dump().catch(() => undefined);
    return { status: response.statusCode, body: undefined as Body };
  }

  private call<Body>(call: Call, expected = [200]): Promise<Answer<Body>> {
    return this.until(async () => {
      const answer = await this.attempt<Body>(call).catch(
        (error: NodeJS.ErrnoException) => void this.failures.push(error.code ?? error.message),
      );
      if (answer && expected.includes(answer.status)) return answer;
      this.world.figures.retries++;
      if (answer) this.failures.push(String(answer.status));
      if (answer && !TRY_AGAIN.includes(answer.status))
        this.world.find('refused', `${this.name}: ${call.path} answered ${JSON.stringify(answer)}`);
      return undefined;
    });
  }

  /** Now and then the same request is made twice at once. */
  private send<Body>(call: Call): Promise<Answer<Body>[]> {
    return Promise.all((this.chance.oneIn(10) ? [call, call] : [call]).map((each) => this.call<Body>(each)));
  }

  private seen(holds: (session: SessionReply['session']) => boolean): Promise<true> {
    return this.until(async () => holds((await this.call<SessionReply>({ path: this.path })).body.session));
  }

  private async say({ text, hurried }: Move & { type: 'say' }, id: string, place: number): Promise<void> {
    const body = { projectId: PROJECT, sessionId: this.sessionId, message: text };
    const answers = await this.send<ChatReply>({
      path: `/api/v1/chat/${hurried ? 'stream' : 'agent'}`,
      body,
      id,
    });
    for (const { body: reply } of hurried ? [] : answers) {
      this.sessionId ??= reply.sessionId;
      this.openedAt ??= Date.now();
      this.replies.push([place, reply.messages, Date.now()]);
    }
  }

  private async actAtDesk({ seq, event }: Move & { type: 'desk' }, id: string): Promise<void> {
    await this.until(async () => this.world.outside.desk.of(this.sessionId ?? '').length > 0);
    const body = { ...event, seq, transfer: `${this.sessionId}-t1`, name: 'Desk' };
    await this.send({ service: 'desk-connector', path: `/desks/${PROJECT}/desk`, body, id });
    await this.seen(({ status, messages }) =>
      event.type === 'said' ? messages.some(({ content }) => content === event.text) : status !== 'escalated',
    );
  }

  private async review(id: string): Promise<void> {
    const answer = async (decision: string): Promise<string[]> => {
      const body = { resolution: { decision, respondedBy: 'reviewer' }, apply: true };
      const call = { path: `${this.path}/escalation/resolve`, body, id: `${id} ${decision}` };
      return (await this.call(call, [200, 409])).status === 200 ? [decision] : [];
    };
    const counted = (await Promise.all(this.chance.shuffled(['approved', 'rejected']).map(answer))).flat();
    if (counted.length !== 1)
      this.world.find(
        'owner',
        `${this.name}: ${counted.length} of two reviewers were told that their answer counted`,
      );
    [this.decision] = counted;
  }

  async play(): Promise<void> {
    for (const [place, move] of this.script.moves.entries()) {
      const id = `${this.script.number}.${place}`;
      this.giveUpAt = Date.now() + this.world.options.patience * 1000;
      this.failures = [];
      try {
        if (move.type === 'say') await this.say(move, id, place);
        else if (move.type === 'desk') await this.actAtDesk(move, id);
        else if (move.type === 'review') await this.review(id);
        else await this.seen(({ status }) => status !== 'escalated');
      } catch (error) {
        return this.world.find(
          'stuck',
          `${this.name}, at ${JSON.stringify(move)}: ${(error as Error).message}`,
        );
      }
    }
    this.finished = true;
  }
}
