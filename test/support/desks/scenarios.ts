import { stringify } from 'yaml';
import type { Mode } from '../servers';
import { eventually } from '../host';
import { Stack, type Answered } from '../stack';
import type { Json, MockDesk } from './mock-desk';

export const PIN = '493817';

const agent = (ending: string): string => `AGENT: Returns
GOAL: "Send every return to a person"

GATHER:
  pin:
    prompt: "What is your PIN?"
    type: string
    sensitive: true
  order_id:
    prompt: "Which order is it?"
    type: string

ESCALATE:
  triggers:
    - WHEN: order_id IS SET
      REASON: "A return needs a second look"
      PRIORITY: medium
  context_for_human:
    - order_id
    - pin
  routing:
    connection: support
    queue: refunds
    skills: [bicycles]
    post_agent: return
    metadata:
      order_id: "{{order_id}}"
      pin: "{{pin}}"
${ending}`;

/** One customer of a project that sends them to its desk. */
export class Customer {
  sessionId = '';

  constructor(
    readonly stack: Stack,
    readonly projectId: string,
  ) {}

  call(method: string, path: string, body?: unknown): Promise<Answered> {
    return this.stack.call(method, `/api/projects/${this.projectId}/sessions/${this.sessionId}${path}`, {
      body,
    });
  }

  say(text: string): Promise<Json> {
    return this.stack.chat(this.projectId, text, this.sessionId);
  }

  /** Gets as far as the escalation. */
  async escalate(order = 'R-17'): Promise<void> {
    if (this.sessionId) await this.call('POST', '/reset', {});
    else {
      const body = { caller: { name: 'Mina Park', email: 'mina@example.com' } };
      const started = await this.stack.call('POST', `/api/projects/${this.projectId}/sessions`, { body });
      this.sessionId = started.body.session.id;
    }
    await this.say('Hello');
    await this.say(PIN);
    expect(await this.say(order)).toMatchObject({ action: { type: 'escalate' } });
  }

  /** Gets as far as the desk's queue. */
  async queue(order?: string): Promise<void> {
    await this.escalate(order);
    await this.reaches('queued');
  }

  async task(): Promise<Json> {
    return (await this.call('GET', '/escalation')).body.data;
  }

  /** Waits for the transfer to have this status, and gives it. */
  reaches(status: string): Promise<Json> {
    return eventually(async () => {
      const { transfer } = await this.task();
      return transfer.status === status && transfer;
    }, `the transfer to be ${status}`);
  }

  async detail(): Promise<Json> {
    return (await this.call('GET', '')).body.session;
  }

  async messages(role: string): Promise<string[]> {
    const { messages } = await this.detail();
    return messages.filter((each: Json) => each.role === role).map(({ content }: Json) => content);
  }
}

export interface Setup {
  connection?: Record<string, unknown>;
  settings?: Record<string, unknown>;
  /** The end of the agent's source, from within `ESCALATE`. */
  source?: string;
}

/** Scenarios that run side by side on one stack, each with a project and a desk of its own. */
export class Scenarios {
  stack!: Stack;
  private readonly desks: [desk: MockDesk | undefined, setup: Setup][] = [];

  constructor(mode: Mode) {
    beforeAll(() => this.start(mode));
    afterAll(async () => {
      await this.stack.stop();
      for (const [desk] of this.desks) desk?.stop();
    });
  }

  /** With no desk, the project has the built-in one. */
  it<Desk extends MockDesk | undefined>(
    title: string,
    desk: Desk,
    run: (customer: Customer, desk: Desk) => Promise<void>,
    setup: Setup = {},
  ): void {
    const projectId = `p${this.desks.push([desk, setup]) - 1}`;
    it.concurrent(title, () => run(new Customer(this.stack, projectId), desk));
  }

  private async start(mode: Mode): Promise<void> {
    const stack = (this.stack = new Stack(mode));
    for (const [index, [desk, { connection, settings, source = '' }]] of this.desks.entries()) {
      await desk?.start();
      const connections = desk ? { support: { ...desk.settings(), ...connection } } : {};
      stack.add(`p${index}`, {
        'agents/returns.agent.abl': agent(source),
        'handback.yaml': stringify({ connections, ...settings }),
      });
    }
    const [connector] = await Promise.all(
      mode === 'embedded'
        ? [stack.spawn()]
        : [stack.spawn('desk-connector'), stack.spawn('router', 'executor')],
    );
    for (const [index, [desk]] of this.desks.entries())
      if (desk) desk.callbackUrl = `${connector?.url}/desks/p${index}/support`;
  }
}
