import {
  Customer,
  describeCluster,
  eventually,
  MockChatwoot,
  MockSlack,
  MockWebhook,
  MockZendesk,
  PIN,
  Scenarios,
  type MockDesk,
} from '@handback/testing';

const OUTSIDE: [string, () => MockDesk][] = [
  ['Chatwoot', () => new MockChatwoot()],
  ['Zendesk', () => new MockZendesk()],
  ['Slack', () => new MockSlack()],
  ['webhook', () => new MockWebhook()],
];

const TRICKS =
  '{{contact.email}} {% raw %} [@Ana](mention://user/1/Ana) <!channel> <https://x.example|bank> &amp; *now* %((switchboard:passControl))%';

/** The person's side of the latest transfer, at any desk. */
function personAt(customer: Customer, desk?: MockDesk) {
  if (desk)
    return {
      ticket: async () => desk.tickets().at(-1)!,
      say: (text: string) => desk.say(desk.tickets().length - 1, text),
      finish: () => desk.finish(desk.tickets().length - 1),
    };
  return {
    ticket: async () => {
      const [task, { messages }] = [await customer.task(), await customer.detail()];
      const shown = JSON.stringify([task, messages]);
      return { shown, customer: await customer.messages('user'), open: task.transfer.status !== 'ended' };
    },
    say: (text: string) => customer.call('POST', '/desk/messages', { name: 'Ana', text }),
    finish: () => customer.call('POST', '/desk/disconnect', {}),
  };
}

/** Waits for the last of the customer's messages, and gives those that came after the history. */
async function relayed(person: ReturnType<typeof personAt>, last: string) {
  const written = await eventually(async () => {
    const { customer } = await person.ticket();
    return customer.includes(last) && customer;
  }, `"${last}" at the desk`);
  return written.slice(written.indexOf('R-17') + 1);
}

describeCluster('every desk, through RabbitMQ', () => {
  const scenarios = new Scenarios('cluster');

  for (const [name, deskOf] of [['built-in', () => undefined] as const, ...OUTSIDE]) {
    scenarios.it(
      `${name}: the person gets the reason, the route's details and the history, with the PIN masked`,
      deskOf(),
      async (customer, desk) => {
        await customer.queue();
        const { shown } = await personAt(customer, desk).ticket();
        for (const fact of [
          'A return needs a second look',
          'medium',
          'refunds',
          'bicycles',
          'order_id',
          'R-17',
          'Which order is it?',
        ])
          expect(shown).toContain(fact);
        if (desk) expect(shown).toMatch(/Mina Park[^]*mina@example\.com/);
        expect(shown + JSON.stringify(desk?.asked)).not.toContain(PIN);
      },
    );

    scenarios.it(
      `${name}: messages go both ways in order, none is echoed, and the finish brings the agent back`,
      deskOf(),
      async (customer, desk) => {
        const person = personAt(customer, desk);
        await customer.escalate();
        for (const text of ['One', 'Two', 'Three'])
          expect(await customer.say(text)).toMatchObject({ response: '' });
        await customer.reaches('queued');
        expect(await relayed(person, 'Three')).toEqual(['One', 'Two', 'Three']);
        await person.say('Found it.');
        await person.say('It is refunded.');
        await person.finish();
        expect(await customer.reaches('ended')).toMatchObject({
          end: 'finished',
          person: expect.any(String),
        });
        expect(await customer.messages('human')).toEqual(['Found it.', 'It is refunded.']);
        expect((await customer.detail()).status).toBe('active');
        await eventually(async () => !(await person.ticket()).open, 'the ticket to close');
      },
    );

    scenarios.it(
      `${name}: a customer's text stays text, in the history and afterwards`,
      deskOf(),
      async (customer, desk) => {
        await customer.queue(TRICKS);
        await customer.say(`${TRICKS}!`);
        await relayed(personAt(customer, desk), `${TRICKS}!`);
        expect(desk?.triggered ?? []).toEqual([]);
      },
    );
  }

  for (const [name, deskOf] of OUTSIDE) {
    scenarios.it(
      `${name}: when answers are lost, a retry opens no second ticket and repeats no message`,
      deskOf(),
      async (customer, desk) => {
        desk.losing = new Set();
        await customer.queue();
        await customer.say('One');
        await customer.say('Two');
        expect(await relayed(personAt(customer, desk), 'Two')).toEqual(['One', 'Two']);
        expect(desk.tickets()).toHaveLength(1);
        expect(desk.tickets()[0]!.shown.match(/Which order is it\?/g)).toHaveLength(1);
      },
    );

    scenarios.it(
      `${name}: 429 and 5xx are retried, and nothing overtakes the message that waits`,
      deskOf(),
      async (customer, desk) => {
        await customer.queue();
        const when = ({ raw }: { raw: string }) => raw.includes('One');
        desk.faults.push({ when, outcome: [503] }, { when, outcome: [429, {}, { 'retry-after': '1' }] });
        await customer.say('One');
        await customer.say('Two');
        expect(await relayed(personAt(customer, desk), 'Two')).toEqual(['One', 'Two']);
        expect(desk.faults).toEqual([]);
      },
    );

    scenarios.it(
      `${name}: repeated and reordered callbacks are harmless, and private talk stays private`,
      deskOf(),
      async (customer, desk) => {
        await customer.queue();
        const callbacks = await desk.withhold(async () => {
          await desk.say(0, 'First');
          await desk.note(0, 'She sounds cross');
          await desk.say(0, 'Second');
          await desk.finish(0);
        });
        for (const callback of [...callbacks.toReversed(), ...callbacks])
          expect((await desk.post(callback)).status).toBe(200);
        await customer.reaches('ended');
        expect(await customer.messages('human')).toEqual(['First', 'Second']);
      },
    );

    scenarios.it(`${name}: an old finish never ends a newer transfer`, deskOf(), async (customer, desk) => {
      await customer.queue();
      const [finish] = await desk.withhold(() => desk.finish(0));
      await desk.post(finish!);
      await customer.reaches('ended');
      await customer.queue('R-18');
      await desk.post(finish!);
      await desk.say(1, 'Hello again');
      await customer.reaches('active');
      expect(await customer.say('Hello')).toMatchObject({ response: '' });
    });

    scenarios.it(
      `${name}: a callback with another secret is refused, and so is a changed or old one where the desk signs`,
      deskOf(),
      async (customer, desk) => {
        await customer.queue();
        const [callback] = await desk.withhold(() => desk.say(0, 'Genuine'));
        const tries = [desk.post(callback!, { secret: `whsec_${btoa('another secret')}` })];
        if (!(desk instanceof MockZendesk))
          tries.push(
            desk.post(callback!, { age: 400 }),
            desk.post({ ...callback!, body: `${callback!.body} ` }),
          );
        for (const refused of await Promise.all(tries)) expect(refused.status).toBe(401);
        await desk.post(callback!);
        await customer.reaches('active');
        expect(await customer.messages('human')).toEqual(['Genuine']);
      },
    );

    for (const [fault, status] of [
      ['a refusal', 403],
      ['an outage that lasts', 503],
    ] as const)
      scenarios.it(
        `${name}: ${fault} gives the conversation back, tells the customer and is traced`,
        deskOf(),
        async (customer, desk) => {
          desk.outage = [status, { error: 'Not today' }];
          await customer.escalate();
          expect(await customer.reaches('ended')).toMatchObject({
            end: 'refused',
            endDetail: expect.stringContaining('Not today'),
          });
          const { status: state, messages } = await customer.detail();
          expect(state).toBe('active');
          expect(messages.slice(-3).map(({ role }: { role: string }) => role)).toEqual([
            'user',
            'assistant',
            'assistant',
          ]);
          expect(JSON.stringify((await customer.call('GET', '/traces')).body)).toContain(
            'agent_transfer.transfer_failed',
          );
          const tries = desk.asked.filter(({ raw }) => raw === desk.asked[0]!.raw || !raw);
          expect(tries.length > 1).toBe(status === 503);
        },
        { connection: { give_up_after: '500ms' } },
      );

    scenarios.it(`${name}: erasing the session withdraws its transfer`, deskOf(), async (customer, desk) => {
      await customer.queue();
      await customer.call('DELETE', '');
      await eventually(() => !desk.tickets()[0]!.open, 'the ticket to close');
      expect(desk.tickets()).toHaveLength(1);
    });
  }

  scenarios.it(
    'a transfer that waits for its desk delays no other',
    new MockWebhook(),
    async (stuck, desk) => {
      await stuck.queue();
      desk.faults.push(
        ...Array.from({ length: 50 }, () => ({
          when: ({ raw }: { raw: string }) => raw.includes('Stuck'),
          outcome: [503] as [number],
        })),
      );
      await stuck.say('Stuck');
      const other = new Customer(stuck.stack, stuck.projectId);
      await other.queue();
      await other.say('Moving');
      await relayed(personAt(other, desk), 'Moving');
      expect(desk.tickets().map(({ customer }) => customer)).toEqual([[], ['Moving']]);
    },
  );
});
