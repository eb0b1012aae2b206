import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describeBothModes, handback, Stack } from '@handback/testing';

// Projects written for other runtimes, which are not part of this repository.
const corpus = process.env.HANDBACK_CORPUS ?? '';
const describeCorpus = corpus ? describe : describe.skip;

const check = async (name) =>
  JSON.parse((await handback(['check', join(corpus, name), '--json'])).stdout).diagnostics;

describeCorpus('the projects in HANDBACK_CORPUS', () => {
  it('check without errors, all eight core ones', async () => {
    const names = readdirSync(corpus).filter((name) => name.startsWith('core-'));
    const diagnostics = (await Promise.all(names.map(check))).flat();
    expect(names).toHaveLength(8);
    expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  });

  it('raise no warning either, where they map a value by the book', async () => {
    expect(await check('core-refill-map-postcode')).toEqual([]);
  });

  describeBothModes('over HTTP', (mode) => {
    const [ORDER, REFILL, LOAN] = [
      'core-verify-then-order',
      'core-refill-map-postcode',
      'core-loan-desk-continue',
    ];
    let stack: Stack;
    beforeAll(() => {
      stack = new Stack(mode);
      for (const name of [ORDER, REFILL, LOAN]) stack.add(join(corpus, name));
      return stack.start();
    });
    afterAll(() => stack.stop());

    async function converse(projectId, ...texts) {
      const replies = [];
      for (const text of texts) replies.push(await stack.chat(projectId, text, replies[0]?.sessionId));
      return replies;
    }

    it('verify a customer, and then answer the first question', async () => {
      expect(await converse(ORDER, 'Where is my order?', 'C-123', 'my order number is A-77')).toMatchObject([
        { response: expect.stringMatching(/customer ID/) },
        {
          messages: [
            { content: expect.stringMatching(/C-123/) },
            { content: expect.stringMatching(/order number/) },
          ],
        },
        { response: expect.stringMatching(/^Order A-77 /), action: { type: 'complete' } },
      ]);
    });

    it('map a postcode to the parent, which completes', async () => {
      expect((await converse(REFILL, 'I need a refill', 'SW1A 1AA'))[1]).toMatchObject({
        response: expect.stringMatching(/\n\n.*ships to SW1A 1AA/),
        action: { type: 'complete' },
        state: { values: { delivery_postcode: 'SW1A 1AA', delivery_confirmed: true } },
      });
    });

    it('bring an income back to a parent that continues', async () => {
      expect((await converse(LOAN, 'Can I get a loan?', 'roughly $85,000'))[1]).toMatchObject({
        state: {
          agent: 'Loan_Desk_Agent',
          status: 'active',
          values: { annual_income: 85000, income_note: expect.any(String) },
        },
      });
    });
  });
});
