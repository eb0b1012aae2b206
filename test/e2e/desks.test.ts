import { execFile, spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  CLI,
  Customer,
  eventually,
  freePorts,
  MockChatwoot,
  MockSlack,
  MockWebhook,
  MockZendesk,
  Scenarios,
  Stack,
} from '@handback/testing';

const POLLING = { connection: { poll_every: '200ms' } };

const REVIEW = `  on_human_complete:
    - IF decision == "approved": CONTINUE
    - IF decision == "rejected": COMPLETE

COMPLETE:
  - WHEN: escalation.decision == "approved"
    RESPOND: "Your return is approved."
`;

function verify({ stack, projectId }: Customer, env: NodeJS.ProcessEnv = {}) {
  const args = [CLI, 'desk', 'verify', join(stack.dir, projectId), 'support'];
  return promisify(execFile)(process.execPath, args, { env: { ...process.env, ...env } }).then(
    ({ stdout }) => ({ code: 0, text: stdout }),
    ({ code, stderr }) => ({ code, text: stderr }),
  );
}

describe("each desk's own ways", () => {
  const scenarios = new Scenarios('embedded');

  for (const desk of [new MockChatwoot(), new MockZendesk()])
    scenarios.it(
      `${desk.settings()['type']}: polling catches the replies and the finish whose callbacks were dropped`,
      desk,
      async (customer) => {
        await customer.queue();
        const texts = Array.from({ length: 105 }, (_, index) => `Line ${index}`);
        await desk.withhold(() => Promise.all([...texts.map((text) => desk.say(0, text)), desk.finish(0)]));
        await customer.reaches('ended');
        expect(await customer.messages('human')).toEqual(texts);
      },
      POLLING,
    );

  for (const desk of [new MockChatwoot(), new MockZendesk()])
    scenarios.it(
      `${desk.settings()['type']}: a message that crosses the finish is shown there, reopens nothing, and the customer is told`,
      desk,
      async (customer) => {
        desk.held = [];
        await customer.queue();
        await desk.say(0, 'All done');
        await desk.finish(0);
        await customer.say('One more thing');
        await customer.reaches('ended');
        expect((await customer.messages('assistant')).at(-1)).toMatch(/has left the conversation/);
        expect(desk.tickets()).toMatchObject([
          { open: false, shown: expect.stringContaining('One more thing') },
        ]);
      },
    );

  scenarios.it(
    'chatwoot: the route sets the team, priority, labels and attributes, and an assignee joins',
    new MockChatwoot(),
    async (customer, desk) => {
      await customer.queue();
      expect(desk.conversations).toMatchObject([
        {
          team_id: 7,
          priority: 'medium',
          labels: ['bicycles'],
          custom_attributes: { order_id: 'R-17' },
          messages: [{ private: true }],
        },
      ]);
      await desk.assign(0);
      expect(await customer.reaches('active')).toMatchObject({ person: 'Ana' });
      await desk.say(0, null, { attachments: [{ data_url: 'https://files.example/label.pdf' }] });
      await desk.finish(0);
      await customer.reaches('ended');
      expect(await customer.messages('human')).toEqual(['https://files.example/label.pdf']);
    },
  );

  scenarios.it(
    'chatwoot: "Too many messages" is retried although its status is 422',
    new MockChatwoot(),
    async (customer, desk) => {
      await customer.queue();
      desk.faults.push({
        when: ({ raw }) => raw.includes('One'),
        outcome: [422, { message: 'Too many messages' }],
      });
      await customer.say('One');
      expect(await eventually(() => desk.tickets()[0]!.customer[0])).toBe('One');
    },
  );

  scenarios.it(
    "chatwoot: an inbox's survey is asked in the chat, and the score goes back",
    new MockChatwoot(),
    async (customer, desk) => {
      desk.surveys = true;
      await customer.queue();
      await desk.finish(0);
      await customer.reaches('post_agent');
      await customer.say('4, quick and kind');
      expect(await eventually(() => desk.conversations[0].rated)).toEqual({
        rating: 4,
        feedback_message: 'quick and kind',
      });
    },
  );

  scenarios.it(
    'chatwoot: a score given at the desk closes the survey',
    new MockChatwoot(),
    async (customer, desk) => {
      desk.surveys = true;
      await customer.queue();
      await desk.rate(0, 5, 'Lovely');
      await desk.finish(0);
      expect((await customer.reaches('ended')).survey).toMatchObject({ score: 5, comment: 'Lovely' });
    },
  );

  scenarios.it(
    'zendesk: the ticket gets its fields, and long text is split and loses nothing',
    new MockZendesk(),
    async (customer, desk) => {
      await customer.queue();
      expect(desk.opened[0]!.metadata).toMatchObject({
        'dataCapture.systemField.priority': 'normal',
        'dataCapture.systemField.group_id': '3600012',
        'dataCapture.systemField.tags': 'bicycles',
        'dataCapture.ticketField.3600099': 'R-17',
      });
      const long = `${'a🚲'.repeat(3000)}.`;
      await customer.say(long);
      await eventually(() => desk.tickets()[0]!.customer.at(-1)!.endsWith('.'));
      expect(desk.tickets()[0]!.customer.slice(-3).join('')).toBe(long);
    },
  );

  scenarios.it(
    'zendesk: a pass that fails afterwards gives the conversation back',
    new MockZendesk(),
    async (customer, desk) => {
      await desk.withhold(() => customer.queue());
      await desk.failTransfer(0, 'No such group');
      expect(await customer.reaches('ended')).toMatchObject({
        end: 'refused',
        endDetail: expect.stringContaining('No such group'),
      });
    },
  );

  scenarios.it(
    'slack: a button answers a reviewer task once, and the customer hears the result at once',
    new MockSlack(),
    async (customer, desk) => {
      await customer.queue();
      const clicks = await desk.withhold(async () => {
        await desk.click(0, 'rejected', 'U9');
        await desk.click(0, 'approved');
        await desk.click(0, 'rejected');
      });
      for (const click of clicks) await desk.post(click);
      await customer.reaches('ended');
      expect((await customer.task()).resolution).toMatchObject({
        decision: 'approved',
        respondedBy: 'U7',
        applied: true,
      });
      expect((await customer.messages('assistant')).at(-1)).toBe('Your return is approved.');
      await eventually(() => !desk.buttons(0).length, 'the buttons to go');
    },
    { source: REVIEW },
  );

  scenarios.it(
    "slack: a reply's links and entities are decoded, also where threads cannot be read",
    new MockSlack(),
    async (customer, desk) => {
      desk.readsThreads = false;
      await customer.queue();
      await desk.say(0, 'See <https://a.example/?x=1&amp;y=2|the form> &lt;b&gt; &amp;amp; ask <#C2|help>');
      await customer.reaches('active');
      expect(await customer.messages('human')).toEqual([
        'See the form (https://a.example/?x=1&y=2) <b> &amp; ask #help',
      ]);
    },
  );

  scenarios.it(
    "slack: polling catches a reply whose event was dropped, under its writer's name",
    new MockSlack(),
    async (customer, desk) => {
      await customer.queue();
      await desk.withhold(() => desk.say(0, 'Still there?'));
      expect(await customer.reaches('active')).toMatchObject({ person: 'Ana' });
    },
    POLLING,
  );

  scenarios.it(
    'webhook: nothing of a transfer outlasts its session',
    new MockWebhook(),
    async (customer, desk) => {
      await customer.queue();
      await desk.finish(0);
      await customer.reaches('ended');
      const [wrapUp] = await desk.withhold(() => desk.note(0, 'Late'));
      expect((await desk.post(wrapUp!)).status).toBe(200);
      await customer.call('DELETE', '');
      await eventually(async () => (await desk.post(wrapUp!)).status === 404, 'the transfer to be erased');
    },
  );

  scenarios.it(
    'slack: an error that comes as HTTP 200 is a refusal',
    new MockSlack(),
    async (customer) => {
      await customer.escalate();
      expect((await customer.reaches('ended')).endDetail).toContain('not_in_channel');
      expect(await verify(customer)).toMatchObject({
        code: 1,
        text: expect.stringContaining('C404 must be'),
      });
    },
    { connection: { channels: { refunds: 'C404' } } },
  );

  scenarios.it('slack: the challenge is answered', new MockSlack(), async (_customer, desk) => {
    const response = await desk.post(desk.signed('{"type":"url_verification","challenge":"c-1"}'));
    expect(await response.json()).toEqual({ challenge: 'c-1' });
  });

  scenarios.it(
    'webhook: a survey is asked and answered, and a late wrap-up is kept',
    new MockWebhook(),
    async (customer, desk) => {
      await customer.queue();
      await desk.tell(0, { type: 'finished', survey: { question: 'How did we do?', expiresAfter: '2m' } });
      await customer.reaches('post_agent');
      await customer.say('5');
      expect(await eventually(() => desk.all('survey.answered')[0])).toMatchObject({ score: 5 });
      await desk.tell(0, { type: 'wrap_up', code: 'refunded' });
      expect(await eventually(async () => (await customer.task()).transfer.wrapUp)).toEqual({
        code: 'refunded',
      });
    },
  );

  scenarios.it(
    'webhook: a malformed event and an unknown transfer are refused with their cause',
    new MockWebhook(),
    async (_customer, desk) => {
      const malformed = await desk.post(desk.signed({ type: 'said', transfer: 's-1-t1' }));
      expect([malformed.status, await malformed.text()]).toEqual([400, expect.stringContaining('text:')]);
      expect((await desk.post(desk.signed({ type: 'joined', transfer: 's-1-t1' }))).status).toBe(404);
    },
  );

  scenarios.it(
    'a secret that is not set refuses the transfer, and is named',
    new MockWebhook(),
    async (customer) => {
      await customer.escalate();
      expect((await customer.reaches('ended')).endDetail).toContain('UNSET_DESK_SECRET');
    },
    { connection: { secret: '${UNSET_DESK_SECRET}' } },
  );

  scenarios.it(
    'desk verify passes a connection whose secret is in the environment',
    new MockWebhook(),
    async (customer, desk) =>
      expect(await verify(customer, { CREDENTIAL: desk.secret })).toMatchObject({ code: 0 }),
    { connection: { secret: '${CREDENTIAL}' } },
  );
});

describe('a crash in the middle of a delivery', () => {
  new Scenarios('embedded').it(
    'repeats nothing and loses nothing',
    new MockChatwoot(),
    async (customer, desk) => {
      await customer.queue();
      desk.faults.push({ when: ({ raw }) => raw.includes('One'), outcome: 'silent' });
      await customer.say('One');
      await customer.say('Two');
      await eventually(() => !desk.faults.length);
      await customer.stack.router.kill();
      await customer.stack.spawn();
      await eventually(() => desk.tickets()[0]!.customer.includes('Two'));
      expect(desk.tickets()[0]!.customer).toEqual(['One', 'Two']);
    },
  );
});

describe('the reference desk', () => {
  const DESK_SECRET = `whsec_${btoa('a secret for the reference desk')}`;
  let stack: Stack;
  let desk: ChildProcessWithoutNullStreams;
  let shown = '';

  beforeAll(async () => {
    const DESK_PORT = String((await freePorts(1))[0]);
    const read = (path: string) => readFileSync(`examples/own-desk/${path}`, 'utf8');
    stack = new Stack('embedded', { DESK_SECRET }).add('own-desk', {
      'agents/bike-shop.agent.abl': read('agents/bike-shop.agent.abl'),
      'handback.yaml': read('handback.yaml').replace('4000', DESK_PORT),
    });
    const DESK_CALLBACK = `${(await stack.spawn()).url}/desks/own-desk/workshop`;
    const env = { DESK_SECRET, DESK_PORT, DESK_CALLBACK };
    desk = spawn(process.execPath, ['examples/own-desk/desk.mjs'], { env });
    desk.stdout.on('data', (chunk) => (shown += chunk));
    await eventually(() => shown.includes('is open'));
  });
  afterAll(() => (desk.kill(), stack.stop()));

  it('holds a conversation with its example project', async () => {
    const customer = new Customer(stack, 'own-desk');
    customer.sessionId = (await stack.chat('own-desk', 'Hello')).sessionId;
    await customer.say('The chain slips');
    await customer.say('In third gear');
    await eventually(() => /fault: The chain slips[^]*says: In third gear/.test(shown));
    desk.stdin.write('Bring it in on Monday.\n/finish\n');
    await customer.reaches('ended');
    expect(await customer.messages('human')).toEqual(['Bring it in on Monday.']);
  });
});
