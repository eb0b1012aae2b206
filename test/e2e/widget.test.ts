import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describeInBrowser, Stack } from '@handback/testing';

const MARKUP = '<img src=x onerror="document.title=1">';
const AGENT = `AGENT: Shop
GOAL: "Pass the customer to a person"
GATHER:
  topic:
    prompt: "What is it about?"
    type: number
`;

describeInBrowser('the widget', (browser) => {
  let stack: Stack;
  let origin: string;
  let customer = 'u-1';
  const site = createServer(async ({ url }, response) => {
    if (url === '/token') {
      const body = { caller: { userId: customer } };
      return response.end(
        JSON.stringify((await stack.call('POST', '/api/projects/closed/sessions', { body })).body),
      );
    }
    const data = {
      '/known': `data-project="closed" data-token-url="/token" data-customer="${customer}"`,
      '/unlisted': 'data-project="closed"',
    }[url!];
    response.writeHead(200, {
      'content-type': 'text/html',
      'content-security-policy': `default-src 'none'; script-src ${stack.router.url}; connect-src 'self' ${stack.router.url}`,
    });
    response.end(
      `<!doctype html><script src="${stack.router.url}/widget.js" ${data ?? 'data-project="shop"'}></script>`,
    );
  });

  beforeAll(async () => {
    await once(site.listen(0, '127.0.0.1'), 'listening');
    origin = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
    const settings = `widget: { origins: ['${origin}'] }\nescalation: { on_request: true }`;
    stack = await new Stack('embedded')
      .add('shop', { 'handback.yaml': settings, 'agents/shop.agent.abl': AGENT })
      .add('closed', { 'agents/shop.agent.abl': AGENT })
      .start();
    stack.port = Number(new URL(stack.router.url).port);
  });
  afterAll(async () => {
    site.close().closeAllConnections();
    await stack.stop();
  });

  async function visit(path) {
    const page = await browser().newPage();
    page.setDefaultTimeout(20_000);
    await page.goto(origin + path);
    await page.getByRole('button', { name: 'Chat with us' }).click();
    return page;
  }
  async function say(page, text) {
    await page.getByRole('textbox').fill(text);
    await page.keyboard.press('Enter');
  }
  const heard = (page, text) => page.getByRole('log').getByText(text).waitFor();
  const transcript = (page) => page.getByRole('log').locator('p').allTextContents();
  const sessions = async (id) => (await stack.call('GET', `/api/projects/${id}/search`)).body.sessions;

  it('hears a person, outlasts a reload and a lost connection, and starts afresh after the end', async () => {
    const page = await visit('/');
    await say(page, 'I want to talk to a person');
    await heard(page, 'connecting you');
    const [{ id }] = await sessions('shop');
    const desk = (action, body) =>
      stack.call('POST', `/api/projects/shop/sessions/${id}/desk/${action}`, { body });
    await desk('messages', { name: 'Desk 1', text: MARKUP });
    await heard(page, MARKUP);
    expect(await page.locator('img').count()).toBe(0);

    const before = await transcript(page);
    await page.reload();
    await heard(page, MARKUP);
    await stack.router.kill();
    await page.getByRole('status').getByText('connection is lost').waitFor();
    await say(page, 'Are you there?');
    await stack.spawn();
    await heard(page, 'Are you there?');
    await desk('messages', { name: 'Desk 1', text: 'Yes.' });
    await heard(page, 'Yes.');
    expect(await page.locator('.message p').allTextContents()).toEqual([...before, 'Are you there?', 'Yes.']);

    await desk('disconnect', {});
    await page.getByRole('button', { name: 'Start a new conversation' }).click();
    await say(page, 'Hello');
    await heard(page, 'What is it about?');
    expect(await transcript(page)).toEqual(['Hello', 'What is it about?']);
    expect(await sessions('shop')).toMatchObject([{ channel: 'widget' }, { id }]);
  });

  it("takes a known customer's token from the site, and shows the next customer none of it", async () => {
    const page = await visit('/known');
    await say(page, 'Something private');
    await heard(page, 'What is it about?');
    customer = 'u-2';
    await page.reload();
    await page.getByRole('button', { name: 'Chat with us' }).click();
    await say(page, 'Hello');
    await heard(page, 'What is it about?');
    expect(await transcript(page)).toEqual(['Hello', 'What is it about?']);
    expect(await sessions('closed')).toMatchObject([{ userId: 'u-2' }, { userId: 'u-1' }]);
  });

  it('says so on a site that the project does not list, and keeps what was typed, safe from its shortcuts', async () => {
    const page = await visit('/unlisted');
    await page.evaluate("addEventListener('keydown', (shortcut) => shortcut.preventDefault())");
    await page.getByRole('textbox').pressSequentially('Hello');
    await page.keyboard.press('Enter');
    await page.getByRole('status').getByText('not available').waitFor();
    await page.locator('.pending').waitFor({ state: 'detached' });
    expect(await page.getByRole('textbox').inputValue()).toBe('Hello');
  });
});
