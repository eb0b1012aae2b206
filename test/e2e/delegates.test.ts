import { EventEmitter, once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describeBothModes, describeCluster, eventually, Stack, writeFiles } from '@handback/testing';

/** A back end that counts its calls. An order's first letter says how it answers: Fail, Hold, or at once. */
class BackEnd extends EventEmitter {
  readonly calls: string[] = [];
  url = '';
  private readonly server = createServer((request, response) => {
    const call = decodeURIComponent(request.url!);
    this.calls.push(call);
    response.setHeader('content-type', 'application/json');
    if (/\/F-/.test(call)) response.writeHead(500).end('{}');
    else if (!/\/H-/.test(call)) response.end('{"eligible": true, "reason": "unopened"}');
    this.emit(call, response);
  });

  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  next = async (call: string) => (await once(this, call))[0] as ServerResponse;
  count = (call: string) => this.calls.filter((each) => each === call).length;

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }
}

const backEnd = new BackEnd();
beforeAll(() => backEnd.start());
afterAll(() => backEnd.stop());

const refunds = (timeout: string) => ({
  'agents/refunds.agent.abl': `
AGENT: Counter
GOAL: "Refund an order"
GATHER:
  order:
    prompt: "Order?"
DELEGATE:
  - TO: Clerk
    WHEN: order IS SET
    INPUT:
      order: order
    RETURNS:
      reason: reason
    TIMEOUT: ${timeout}
    ON_FAILURE: RESPOND "No refund yet."
COMPLETE:
  - WHEN: reason IS SET
    RESPOND: "Refunded: {{reason}}."

AGENT: Clerk
GOAL: "Pay, then note it"
TOOLS:
  pay(order: string) -> object
    type: http
    method: POST
    endpoint: "${backEnd.url}/pay/{order}"
    confirm: never
  note(order: string) -> object
    type: http
    method: POST
    endpoint: "${backEnd.url}/note/x{order}"
    confirm: never
FLOW:
  work:
    REASONING: false
    DO:
      - CALL: pay(order)
      - CALL: note(order)
    THEN: COMPLETE
`,
});

async function begin(stack: Stack, project: string, order: string) {
  const { sessionId } = await stack.chat(project, 'hello');
  const reply = stack.chat(project, order, sessionId);
  const transcript = async () =>
    (await stack.call('GET', `/api/projects/${project}/sessions/${sessionId}/messages`)).body.messages
      .slice(3)
      .map(({ content }) => content);
  return { sessionId, reply, transcript };
}

const corpus = process.env['HANDBACK_CORPUS'];

describeBothModes('a delegate', (mode) => {
  let stack: Stack;
  beforeAll(() => {
    stack = new Stack(mode).add('quick', refunds('1s'));
    if (corpus) {
      const dir = join(stack.dir, 'vendor');
      cpSync(join(corpus, 'core-delegate-refund-check'), dir, { recursive: true });
      const desk = join(dir, 'agents/order-desk-agent.agent.abl');
      writeFileSync(desk, readFileSync(desk, 'utf8').replace('TIMEOUT: 20s', 'TIMEOUT: 1s'));
      stack.add(
        writeFiles(dir, {
          'tools/policy.tools.abl': `TOOLS:\n  check_refund_policy(order_id: string) -> object\n    type: http\n    method: GET\n    endpoint: "${backEnd.url}/policy/{order_id}"\n`,
        }),
      );
    }
    return stack.start('delegate-worker');
  });
  afterAll(() => stack.stop());

  it('brings back what the back end said', async () => {
    expect(await (await begin(stack, 'quick', `A-${mode}`)).reply).toMatchObject({
      response: 'Refunded: unopened.',
    });
  });

  it('is cancelled by its timeout: the request is aborted, and no further tool starts', async () => {
    const aborted = backEnd.next(`/pay/H-${mode}`).then((response) => once(response, 'close'));
    const { reply } = await begin(stack, 'quick', `H-${mode}`);
    expect(await reply).toMatchObject({ response: 'No refund yet.' });
    await aborted;
    await (
      await begin(stack, 'quick', `B-${mode}`)
    ).reply;
    expect(backEnd.count(`/note/xH-${mode}`)).toBe(0);
  });

  (corpus ? it : it.skip)(
    "runs the corpus's refund check to success, failure, timeout and a late result",
    async () => {
      const sorry = expect.stringContaining('I cannot check refund eligibility right now');
      expect((await (await begin(stack, 'vendor', 'A-1')).reply).state.values).toMatchObject({
        refund_eligible: true,
        refund_reason: 'unopened',
      });
      expect((await (await begin(stack, 'vendor', 'F-1')).reply).response).toEqual(sorry);

      const held = backEnd.next('/policy/H-1');
      const { sessionId, reply, transcript } = await begin(stack, 'vendor', 'H-1');
      expect((await reply).response).toEqual(sorry);
      (await held).end('{"eligible": true, "reason": "late"}');
      await (
        await begin(stack, 'vendor', 'A-2')
      ).reply;
      expect(await transcript()).toEqual([sorry]);
      expect(
        (await stack.call('GET', `/api/projects/vendor/sessions/${sessionId}`)).body.session.threads[0]
          .values,
      ).toEqual({ order_id: 'H-1' });
    },
  );
});

describeCluster('a delegate through crashes', () => {
  let stack: Stack;
  beforeAll(async () => {
    stack = new Stack('cluster').add('quick', refunds('1s')).add('patient', refunds('50s'));
    await stack.start();
  });
  afterAll(() => stack.stop());

  it('times out with no worker alive, and a worker that starts later does nothing', async () => {
    expect(await (await begin(stack, 'quick', 'A-10')).reply).toMatchObject({ response: 'No refund yet.' });
    await stack.spawn('delegate-worker');
    await (
      await begin(stack, 'patient', 'A-11')
    ).reply;
    expect([backEnd.count('/pay/A-10'), backEnd.count('/pay/A-11')]).toEqual([0, 1]);
  });

  it('gives one answer when the executor is killed meanwhile', async () => {
    const held = backEnd.next('/pay/H-12');
    const { reply, transcript } = await begin(stack, 'patient', 'H-12');
    const response = await held;
    await stack.processes[1]!.kill();
    response.end('{"reason": "worn"}');
    await eventually(() => backEnd.count('/note/xH-12'));
    await stack.spawn('executor');
    expect(await reply).toMatchObject({ response: 'Refunded: unopened.' });
    expect(await transcript()).toEqual(['Refunded: unopened.']);
    expect([backEnd.count('/pay/H-12'), backEnd.count('/note/xH-12')]).toEqual([1, 1]);
  });

  it('never repeats a write when the worker is killed in the middle of it', async () => {
    const held = backEnd.next('/pay/H-13');
    const { reply, transcript } = await begin(stack, 'patient', 'H-13');
    await held;
    await stack.processes[2]!.kill();
    await stack.spawn('delegate-worker');
    expect(JSON.stringify((await reply).traceEvents)).toContain('outcome_unknown');
    expect(await transcript()).toEqual(['No refund yet.']);
    expect([backEnd.count('/pay/H-13'), backEnd.count('/note/xH-13')]).toEqual([1, 0]);
  });
});
