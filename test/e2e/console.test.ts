import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { describeBothModes, describeInBrowser, handback, ADMIN_KEY, Stack } from '@handback/testing';

const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';

describeInBrowser('the console', (browser) => {
  let problems: string[];
  beforeEach(() => (problems = []));
  afterEach(async () => {
    await Promise.all(
      browser()
        .contexts()
        .map((context) => context.close()),
    );
    expect(problems).toEqual([]);
  });

  async function visit(address: string) {
    const page = await browser().newPage({ viewport: { width: 1360, height: 820 } });
    page.setDefaultTimeout(20_000);
    page.on('pageerror', ({ message }) => problems.push(message));
    page.on('console', (line) => /Content Security|Trusted/.test(line.text()) && problems.push(line.text()));
    page.on('request', (sent) => sent.url().startsWith(new URL(address).origin) || problems.push(sent.url()));
    await page.goto(address);
    return page;
  }
  const open = (page, title) => page.getByRole('navigation').getByRole('link', { name: title }).click();
  const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
  const within = (page, name, text) => page.getByRole('log', { name }).getByText(text).last().waitFor();
  const heard = (page, text) => within(page, 'Transcript', text);
  async function type(page, label, text) {
    await page.getByLabel(label, { exact: true }).fill(text);
    await page.keyboard.press('Enter');
  }
  async function say(page, text, reply) {
    await type(page, 'Write as the customer', text);
    await heard(page, reply);
  }

  describeBothModes('a conversation', (mode) => {
    let stack: Stack;
    beforeAll(
      async () => (stack = await new Stack(mode).add('examples/support-desk').start('delegate-worker')),
    );
    afterAll(() => stack.stop());

    it("goes through a handoff, a return, an escalation, a person's reply and a resume", async () => {
      const link = `${stack.router.url}/#key=${ADMIN_KEY}`;
      const [customer, staff, wall] = await Promise.all([visit(link), visit(link), visit(link)]);
      const figure = (name) => wall.getByRole('link', { name: new RegExp(`^${name} `) });
      await open(wall, 'SLA');
      await figure('Open 0').waitFor();

      await say(customer, 'I want a refund', 'What email address');
      await customer.getByRole('button', { name: 'Sign_In, agent, active' }).waitFor();
      await customer.getByRole('button', { name: 'Front_Desk, supervisor, waiting' }).waitFor();
      await say(customer, 'kim@example.com', 'support PIN');
      await say(customer, '2468', 'Which order');
      await say(customer, 'A-200', "needs a colleague's approval");
      for (const step of [
        'Front_Desk hands off to Sign_In',
        'Sign_In returns to Front_Desk',
        'Values from Sign_In✓ customer_id = C-1001',
        'Message replayed“I want a refund”',
        'amount = 480',
        'obstacle skipped: the delegate did not return it',
      ])
        await within(customer, 'Timeline', step);
      expect(await customer.getByRole('region', { name: 'Stack' }).innerText()).toMatch(/Refunds[^]*A-200/);
      expect(await customer.locator('main').innerText()).not.toContain('2468');

      await figure('Open 1').waitFor();
      await open(staff, 'Inbox');
      await staff.getByRole('link', { name: /needs approval.*left/ }).click();
      await press(staff, 'Claim');
      await staff.getByText('You have this task').waitFor();
      await staff.getByRole('radio', { name: 'approved' }).check();
      await staff.getByLabel('Message to the customer').fill('That is fine by me.');
      await press(staff, 'Send answer');
      await heard(customer, 'That is fine by me.');
      await heard(customer, 'I have refunded $480');

      await figure('Resolved 1').click();
      await wall.getByRole('link', { name: /needs approval.*completed/ }).waitFor();
    });
  });

  describe('on a first start', () => {
    let stack: Stack;
    let link: string;
    let env: NodeJS.ProcessEnv;
    beforeAll(async () => {
      stack = await new Stack('embedded', { HANDBACK_API_KEY: undefined }).add('examples').start();
      link = /http\S+#key=\S+/.exec(stack.router.output)![0];
      env = { ...stack.env, HANDBACK_API_KEY: link.split('=')[1] };
    });
    afterAll(() => stack.stop());
    const chat = (message, sessionId?) =>
      stack.chat('support-desk', message, sessionId, { key: env.HANDBACK_API_KEY });
    const keys = (...args) => handback(['keys', ...args, '--data', `${stack.dir}/data`], { env });

    it('signs in by the printed link, serves a customer at the desk, and keeps markup as text', async () => {
      const { sessionId } = await chat('I want to talk to a person');
      await chat(MARKUP, sessionId);
      const page = await visit(link);
      await page.getByLabel('Project').selectOption('support-desk');
      expect(page.url()).not.toContain('key');

      await open(page, 'Live desk');
      await page.getByRole('region', { name: 'Waiting' }).getByRole('link').click();
      await heard(page, MARKUP);
      await press(page, 'Take this conversation');
      await type(page, 'Reply to the customer', 'How can I help?');
      await heard(page, 'How can I help?');
      await press(page, 'Account: admin');
      await page.getByLabel('Your name').fill('Desk 2');
      await page.keyboard.press('Escape');
      await press(page, 'Take over');
      await type(page, 'Reply to the customer', 'I am taking over.');
      await press(page, 'Hand back to Front_Desk');
      await type(page, 'Outcome code', 'solved');
      await page.getByText('The wrap-up is saved.').waitFor();
      const path = `/api/projects/support-desk/sessions/${sessionId}/escalation`;
      const { body } = await stack.call('GET', path, { key: env.HANDBACK_API_KEY });
      expect(body.data.transfer).toMatchObject({
        person: 'Desk 2',
        end: 'finished',
        wrapUp: { code: 'solved' },
      });

      await open(page, 'Sessions');
      await type(page, 'Search', 'ONERROR');
      await page.getByRole('link', { name: MARKUP }).click();
      await heard(page, MARKUP);
      expect(await page.locator('main img').count()).toBe(0);
    });

    it('shows a limited key only what it may do, until it is revoked', async () => {
      await chat('I want to talk to a person');
      const made = await keys('create', 'viewer', '--projects', 'support-desk', '--scopes', 'task:read');
      const page = await visit(stack.router.url);
      await type(page, 'API key', 'abl_wrong');
      await page.getByRole('alert').getByText('not valid').waitFor();
      await type(page, 'API key', /abl_\w+/.exec(made.stdout)![0]);
      await page.getByRole('link', { name: /asked for a person/ }).press('Enter');
      await page.getByRole('region', { name: 'Context' }).waitFor();
      expect(await page.getByRole('navigation').getByRole('link').allTextContents()).toEqual(['Inbox1']);
      expect(await page.getByLabel('Project').getByRole('option').allTextContents()).toEqual([
        'support-desk',
      ]);
      expect(await page.locator('main button').count()).toBe(0);

      await keys('revoke', /\b[\da-f]{12}\b/.exec((await keys('list')).stdout)![0]);
      await page.getByLabel('API key').waitFor();
    });

    it('is filled by the simulation', async () => {
      const options = ['--url', stack.router.url, '--conversations', '12', '--seconds', '0'];
      await promisify(execFile)(process.execPath, ['examples/simulate.mjs', ...options], { env });
      const { body } = await stack.call('GET', '/api/projects/support-desk/sla', {
        key: env.HANDBACK_API_KEY,
      });
      expect(body.data.conversations.withoutPerson).toBe(4);
      expect(body.data.byQueue.map(({ queue }) => queue)).toEqual(['default', 'general', 'security']);
    });

    it("keeps each task's own draft, and assigns, takes over, cancels and exports", async () => {
      const escalate = async () => {
        const { sessionId } = await chat('I want a refund');
        for (const text of ['kim@example.com', '2468', 'A-200']) await chat(text, sessionId);
        return `${sessionId}.1`;
      };
      const [one, other] = [await escalate(), await escalate()];
      const page = await visit(link);
      const show = (id) => page.locator(`a.row[href*="${id}"]`).click();
      const message = page.getByLabel('Message to the customer');
      await page.getByLabel('Project').selectOption('support-desk');
      await page.waitForURL(/support-desk/);
      await open(page, 'Inbox');
      await show(one);
      await message.fill('Half a thought');
      await show(other);
      await page.locator(`a[href$="sessions/${other.slice(0, -2)}"]`).waitFor();
      expect(await message.inputValue()).toBe('');

      await page.locator('summary', { hasText: 'Assign' }).click();
      await type(page, 'To a person', 'Desk 3');
      await page.getByText('Desk 3 has this task').waitFor();
      await press(page, 'Take over');
      await page.getByText('You have this task').waitFor();
      await page.getByText('Cancel the task').click();
      await type(page, 'Reason', 'A duplicate');
      await page.getByRole('region', { name: 'Outcome' }).getByText('A duplicate').waitFor();
      await show(one);
      expect(await message.inputValue()).toBe('Half a thought');

      await open(page, 'SLA');
      const [file] = await Promise.all([page.waitForEvent('download'), press(page, 'Export CSV')]);
      const rows = readFileSync(await file.path(), 'utf8').split('\n');
      expect(rows.find((row) => row.includes(one))).toContain('"pending"');
      expect(rows.find((row) => row.includes(other))).toMatch(/"cancelled".*"admin"/);
    });

    it('is served under a policy that allows nothing inline or foreign', async () => {
      const policy = (await fetch(stack.router.url)).headers.get('content-security-policy');
      expect(policy).toContain("default-src 'none'");
      expect(policy).not.toMatch(/unsafe|\*|http/);
    });
  });
});
