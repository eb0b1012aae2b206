import { Connection } from '@handback/contracts';
import { MockChatwoot, MockSlack, MockWebhook, MockZendesk } from '@handback/testing';
import { problemsOf } from './verify';

const PATH = '/desks/shop/support';

it.each([
  ['Chatwoot', 'token', 'Chatwoot refuses the token', new MockChatwoot()],
  ['Chatwoot', 'secret', "not the inbox's webhook secret", new MockChatwoot()],
  ['Zendesk', 'key_secret', 'Zendesk refuses key_id and key_secret', new MockZendesk()],
  ['Zendesk', 'secret', "not the webhook's secret", new MockZendesk()],
  ['Slack', 'token', 'invalid_auth', new MockSlack()],
  ['webhook', 'secret', 'answered with 401', new MockWebhook()],
])('%s: passes the right %s, names a wrong one and opens no ticket', async (_, key, problem, desk) => {
  await desk.start();
  desk.callbackUrl = `https://bot.example${PATH}`;
  const verify = (change = {}) => problemsOf(Connection.parse({ ...desk.settings(), ...change }), PATH);
  try {
    expect(await verify()).toEqual([]);
    expect(await verify({ [key]: 'wrong' })).toEqual([expect.stringContaining(problem)]);
    expect(desk.tickets()).toEqual([]);
  } finally {
    desk.stop();
  }
});
