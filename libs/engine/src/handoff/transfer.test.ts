import { DAY, HOUR } from '@handback/contracts';
import { given } from '@handback/testing';

const asks = (name, field, more = '') => `
  AGENT: ${name}
  GOAL: "Ask for one thing"
  GATHER:
    ${field}:
      prompt: "Your ${field}?"
  COMPLETE:
    - WHEN: ${field} IS SET
      RESPOND: "${name} has {{${field}}}."
  ${more}
`;

const routes = (name, to, keys = '', when = 'done IS NOT SET') => `
  ${name === 'Desk' ? 'SUPERVISOR' : 'AGENT'}: ${name}
  GOAL: "Pass the conversation on"
  HANDOFF:
    - TO: ${to}
      WHEN: ${when}
      ${keys}
`;

const LIBRARY = `
  SUPERVISOR: Desk
  GOAL: "Route"
  INTENTS:
    renew: "The reader wants to renew a book."
    fines: "The reader asks about fines."
  HANDOFF:
    - TO: Renewals
      WHEN: intent.category == "renew"
    - TO: Fines
      WHEN: intent.category == "fines"
      RETURN: true
  ${asks('Renewals', 'barcode')}
  ${asks('Fines', 'card')}
`;

const threads = async (chat) =>
  (await chat.detail()).threads.map(({ agent, status }) => `${agent} ${status}`);

describe('routing', () => {
  it.each(['AGENT', 'SUPERVISOR'])(
    'fires a route of any %s on any message while its variables say so',
    async (kind) => {
      const chat = await given(routes('Desk', 'Fines').replace('SUPERVISOR', kind) + asks('Fines', 'card'));
      expect(await chat.say('Lovely weather')).toEqual(['Your card?']);
    },
  );

  it('classifies the message into one of the INTENTS, which routes read as intent.category', async () => {
    const chat = await given(LIBRARY);
    expect(await chat.say('Do I have any fines?')).toEqual(['Your card?']);
    expect(chat.events('handoff_condition_check')).toMatchObject([
      { target: 'Renewals', result: false },
      { target: 'Fines', condition: 'intent.category == "fines"', result: true },
    ]);
  });

  it('takes the first route that holds, from the top', async () => {
    const chat = await given(LIBRARY.replace('intent.category == "renew"', 'done IS NOT SET'));
    expect(await chat.say('Do I have any fines?')).toEqual(['Your barcode?']);
  });

  it('keeps a request pending while the agent gathers, and routes it afterwards', async () => {
    const chat = await given(
      LIBRARY.replace(
        'HANDOFF:',
        'GATHER:\n    branch:\n      prompt: "Which branch?"\n  HANDOFF:',
      ).replaceAll('WHEN: intent', 'WHEN: branch IS SET AND intent'),
    );
    expect(await chat.say('Please renew my book')).toEqual(['Which branch?']);
    expect(await chat.say('Northgate')).toEqual(['Your barcode?']);
  });
});

describe('a transfer', () => {
  it('suspends the parent of a returnable child, and later messages go to the child', async () => {
    const chat = await given(LIBRARY);
    await chat.say('Do I have any fines?');
    expect(await threads(chat)).toEqual(['Desk waiting', 'Fines active']);
    expect((await chat.say('L-7'))[0]).toBe('Fines has L-7.');
    expect(await threads(chat)).toEqual(['Desk active']);
  });

  it("finishes the parent of a one-way child, and the child's completion does not revive it", async () => {
    const chat = await given(LIBRARY);
    await chat.say('Please renew my book');
    expect(chat.events('handoff')).toMatchObject([
      { returnExpected: false, reasonCode: 'handoff_permanent' },
    ]);
    expect(await threads(chat)).toEqual(['Desk finished', 'Renewals active']);
    expect(await chat.say('B-12')).toEqual(['Renewals has B-12.']);
    expect(chat.last.action).toBe('complete');
  });

  it('traces the attempt when it is made, and not again on the return', async () => {
    const chat = await given(LIBRARY);
    await chat.say('Do I have any fines?');
    expect(chat.events('handoff')).toMatchObject([
      { to: 'Fines', returnExpected: true, reasonCode: 'handoff_return_expected' },
    ]);
    expect(chat.events('handoff_completed')).toMatchObject([
      { outcome: 'success', durationMs: expect.any(Number) },
    ]);
    await chat.say('L-7');
    expect(chat.events('handoff_completed')).toEqual([]);
  });

  it('leaves a child active that has no way to finish', async () => {
    const chat = await given(
      routes('Desk', 'Sink', 'RETURN: true') + asks('Sink', 'card').replace(/COMPLETE:.*/s, ''),
    );
    await chat.say('Hello', 'L-7', 'Thanks');
    await chat.wait(23 * HOUR);
    expect(await threads(chat)).toEqual(['Desk waiting', 'Sink active']);
  });

  it('never limits a local child by TIMEOUT', async () => {
    const chat = await given(
      routes('Desk', 'Fines', 'RETURN: true\n      TIMEOUT: 5s') + asks('Fines', 'card'),
    );
    await chat.say('Hello');
    await chat.wait(HOUR);
    expect((await chat.say('L-7'))[0]).toBe('Fines has L-7.');
  });

  it("bounds silence by the entry agent's idle timeout, which ends the whole session", async () => {
    const idle = 'RETURN: true\n  EXECUTION:\n    session_idle_timeout: 7200000';
    const chat = await given(routes('Desk', 'Fines', idle) + asks('Fines', 'card'));
    await chat.say('Hello');
    await chat.wait(2 * HOUR - 1);
    expect((await chat.detail()).status).toBe('active');
    await chat.wait(1);
    expect(chat.events('session_idle_timeout')).toHaveLength(1);
    expect(await threads(chat)).toEqual(['Desk finished', 'Fines finished']);
    await chat.wait(DAY);
    expect(await chat.say('L-7')).toEqual(['This conversation has been completed.']);
  });
});

describe("a one-way child's route to its parent", () => {
  const BACK = 'HANDOFF:\n    - TO: Desk\n      WHEN: ';
  const desk = `${routes('Desk', 'Closed')}
    - TO: Fines
      WHEN: done IS NOT SET
  ${asks('Fines', 'card')}`;
  const late = desk + asks('Closed', 'reason', `${BACK}reason IS SET`);

  it('hands back within the turn of the handoff, and the parent tries its other routes', async () => {
    const chat = await given(desk + asks('Closed', 'reason', `${BACK}open IS NOT SET`));
    expect(await chat.say('Hello')).toEqual(['Your card?']);
    expect(chat.events('return_to_parent')).toEqual([{ from: 'Closed', to: 'Desk' }]);
  });

  it('is refused in a later turn', async () => {
    const chat = await given(late);
    expect(await chat.say('Hello', 'R-1')).toEqual(['Closed has R-1.']);
    expect(chat.events('handoff_completed')).toMatchObject([{ outcome: 'rejected', code: 'recursion' }]);
  });

  it('works in a later turn under late_hand_back', async () => {
    const chat = await given(late, { settings: 'late_hand_back: true' });
    await chat.say('Hello', 'R-1');
    expect(chat.last.state.agent).toBe('Fines');
  });
});

describe('a refused route', () => {
  const cycle = (onFailure = '') =>
    routes('Desk', 'Middle', 'RETURN: true') +
    routes('Middle', 'Fines', 'RETURN: true') +
    asks('Fines', 'card', `HANDOFF:\n    - TO: Desk\n      WHEN: card IS NOT SET\n      ${onFailure}`);

  it('is one to any ancestor but the parent, and the agent carries on', async () => {
    const chat = await given(cycle());
    expect(await chat.say('Hello')).toEqual(['Your card?']);
    expect(chat.events('handoff_completed').at(-1)).toMatchObject({
      to: 'Desk',
      outcome: 'rejected',
      cause: 'cycle',
    });
  });

  it('speaks and stays under ON_FAILURE: RESPOND', async () => {
    const chat = await given(cycle('ON_FAILURE: RESPOND "The desk is busy."'));
    expect((await chat.say('Hello'))[0]).toBe('The desk is busy.');
    expect(chat.last.state.agent).toBe('Fines');
  });

  it('flags the session under ON_FAILURE: ESCALATE', async () => {
    const chat = await given(cycle('ON_FAILURE: ESCALATE'));
    await chat.say('Hello');
    expect(chat.last).toMatchObject({ action: 'escalate', state: { status: 'escalated' } });
  });

  it('is one that would nest an eleventh child', async () => {
    const chain = Array.from({ length: 12 }, (_, n) => routes(`A${n}`, `A${n + 1}`, 'RETURN: true'));
    const chat = await given(chain.join('') + asks('A12', 'card'));
    expect(await chat.say('Hello')).toHaveLength(1);
    expect(chat.last.state.agent).toBe('A10');
    expect(chat.events('handoff_completed').at(-1)).toMatchObject({
      outcome: 'rejected',
      cause: 'max_depth',
    });
  });
});

describe('what a child gets', () => {
  const variables = { reader: 'Ada', card: 'L-7', blank: '', loan: { title: 'Emma' } };
  const echo = async (keys, template) => {
    const child = `
  AGENT: Echo
  GOAL: "Show what it was given"
  COMPLETE:
    - WHEN: handoff_from IS SET
      RESPOND: "${template}"`;
    const chat = await given(routes('Desk', 'Echo', keys) + child, { opening: { variables } });
    return [(await chat.say('Hello there'))[0], chat.events('handoff')[0].context];
  };

  it("is a scope of its own, with only its parent's name in it", async () => {
    expect(await echo('', '{{handoff_from}}/{{reader}}/')).toEqual(['Desk//', {}]);
  });

  it('is what PASS names, dotted paths included, without what is missing or empty', async () => {
    expect(
      await echo('PASS: [reader, loan.title, blank, missing]', '{{reader}}/{{loan.title}}/{{card}}/'),
    ).toEqual(['Ada/Emma//', { reader: 'Ada', 'loan.title': 'Emma' }]);
  });

  it("is the customer's message, when PASS names request", async () => {
    expect((await echo('PASS: [request]', '{{request}}'))[0]).toBe('Hello there');
  });

  it("is CONTEXT's set and the summary, worked out in the parent, and set beats PASS", async () => {
    const context = `CONTEXT:
        pass: [reader]
        summary: "{{reader}} holds {{card}}{{missing}}"
        set:
          reader: "Dr {{reader}}"`;
    expect((await echo(context, '{{reader}}: {{_handoff_summary}}'))[0]).toBe('Dr Ada: Ada holds L-7');
  });

  it('fills its field of the same name, so the customer is not asked', async () => {
    const chat = await given(routes('Desk', 'Fines', 'PASS: [card]') + asks('Fines', 'card'), {
      opening: { variables },
    });
    expect(await chat.say('Hello')).toEqual(['Fines has L-7.']);
    expect(chat.events('handoff_context_seed')).toMatchObject([{ seededFields: ['card'] }]);
  });

  it.each([
    ['no HISTORY', '', 5],
    ['full', 'HISTORY: full', 5],
    ['none', 'HISTORY: none', 0],
    ['summary_only', 'HISTORY: summary_only', 0],
    ['last_2', 'HISTORY: last_2', 2],
    ['auto, with a summary', 'HISTORY: auto\n      SUMMARY: "Fines"', 0],
  ])('is as much of the conversation as %s allows', async (_, keys, shown) => {
    const chat = await given(LIBRARY.replace('RETURN: true', `RETURN: true\n      ${keys}`));
    await chat.say('Hello', 'Hello', 'Do I have any fines?');
    const { stack } = (await chat.runtime.archive.stored(chat.ref)).session;
    expect(stack.map(({ historyFrom }) => 5 - historyFrom)).toEqual([5, shown]);
  });
});
