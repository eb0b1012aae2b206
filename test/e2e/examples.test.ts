import { describeBothModes, Stack } from '@handback/testing';

describeBothModes('the order-help example', (mode) => {
  let stack: Stack;
  beforeAll(() => (stack = new Stack(mode).add('examples/order-help')).start());
  afterAll(() => stack.stop());

  it('answers the first question once the customer has signed in', async () => {
    const { sessionId, response } = await stack.chat('order-help', 'Where is my parcel?');
    expect(response).toBe('What is your account number?');
    expect(await stack.chat('order-help', 'K-20', sessionId)).toMatchObject({
      response: "Thank you, I have found account K-20.\n\nWhat is the parcel's tracking code?",
      action: { type: 'handoff' },
      state: { agent: 'Parcel_Tracker', values: { account: 'K-20' } },
    });
    expect(await stack.chat('order-help', 'ZX81', sessionId)).toMatchObject({
      response: 'Parcel ZX81 on account K-20 is out for delivery.',
      action: { type: 'complete' },
    });
  });
});
