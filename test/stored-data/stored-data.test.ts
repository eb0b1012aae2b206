// Opens what each release stored, as SIGKILL left it, and ends every wait. `npm run fixtures` records this release's.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SECOND } from '@handback/contracts';
import { describeBothModes, eventually, handback, Stack, WEBHOOK_SECRET } from '@handback/testing';
import { Webhook } from 'standardwebhooks';
import { dump, load } from './dumps';
import { BOOKED, Outside } from './outside';
import { WAITS } from './project';

const RELEASES = 'test/stored-data/releases';
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const isRecording = Boolean(process.env.HANDBACK_RECORD_FIXTURES);
const P = '/api/projects/waits';

// The processes' clocks are set, so the data is always as old: past the critical task's minute, and nothing else.
const RECORDED_AT = Date.UTC(2027, 0, 4, 9);
const OPENED_AT = RECORDED_AT + 150 * SECOND;

function stackAt(time, mode, outside) {
  const clock = `const{now}=Date;Date.now=()=>now()+(${time - Date.now()})`;
  return new Stack(mode, {
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(clock)}`,
    OUTSIDE: outside.url,
    HANDBACK_PUBLIC_URL: outside.url,
  });
}

const open = async (stack, agentId) =>
  (await stack.call('POST', `${P}/sessions`, { body: { agentId, caller: { userId: 'u-1' } } })).body;
const post = (stack, id, path, body?) => stack.call('POST', `${P}/sessions/${id}${path}`, { body });
const ONCE = { headers: { 'idempotency-key': 'once' } };

/** Leaves a session in each kind of wait. Gives what the outside world would remember. */
async function startWaits(stack, outside) {
  const begin = async (agent, ...texts) => {
    const { id } = (await open(stack, agent)).session;
    for (const text of texts) await stack.chat('waits', text, id);
    return id;
  };
  const cutOff = async (agent, path) => {
    const id = await begin(agent);
    stack.chat('waits', 'hi', id).catch(() => undefined);
    await eventually(() => outside.bodies(path).length, path);
    return id;
  };
  const { session, token } = await open(stack, 'Parent');
  await stack.chat('waits', 'hi', session.id);
  await stack.chat('waits', '2468', session.id, ONCE);
  await begin('Cafe', 'hi', 'mocha');
  const notes = {
    token,
    child: session.id,
    confirmation: await begin('Careful', 'hi'),
    review: await begin('Review', 'loan'),
    overdue: await begin('Review', 'fraud'),
    queued: await begin('Inside', 'hi'),
    survey: await begin('Inside', 'hi'),
    desk: await begin('Outside', 'hi'),
    remote: await begin('Visits', 'hi'),
    delegate: await cutOff('Office', '/look'),
    write: await cutOff('Till', '/pay'),
  };
  await post(stack, notes.survey, '/desk/disconnect', { survey: { expiresAfter: '1h' } });
  const args = ['keys', 'create', 'old', '--projects', 'waits', '--scopes', 'session:read'];
  const key = (
    await handback([...args, '--data', join(stack.dir, 'data')], { env: stack.env })
  ).stdout.trim();
  const { transfer } = JSON.parse(await eventually(() => outside.bodies('/desk')[0]));
  const callback = JSON.parse(outside.bodies('/booker')[0]).params.configuration.taskPushNotificationConfig;
  return {
    ...notes,
    key,
    transfer,
    callback: { path: new URL(callback.url).pathname, token: callback.token },
  };
}

describeBothModes('stored data', (mode) => {
  const fileOf = (release, ending) => join(RELEASES, release, `${mode}.${ending}`);

  if (isRecording) {
    mkdirSync(join(RELEASES, version), { recursive: true });
    beforeAll(async () => {
      const outside = await new Outside(['/look', '/pay', '/events']).start();
      const stack = stackAt(RECORDED_AT, mode, outside).add('waits', WAITS);
      try {
        await stack.spawn();
        const notes = await startWaits(stack, outside);
        await stack.router.kill();
        writeFileSync(fileOf(version, 'gz'), await dump(stack));
        writeFileSync(fileOf(version, 'json'), `${JSON.stringify(notes, null, 2)}\n`);
      } finally {
        outside.stop();
        await stack.stop();
      }
    });
  }

  describe.each([...new Set([...readdirSync(RELEASES), version])])('from %s', (release) => {
    let stack: Stack, outside: Outside, notes;
    beforeAll(async () => {
      notes = JSON.parse(readFileSync(fileOf(release, 'json'), 'utf8'));
      outside = await new Outside().start();
      // The project's source comes from the store too.
      stack = stackAt(OPENED_AT, mode, outside).add('examples/order-help');
      await load(stack, readFileSync(fileOf(release, 'gz')));
      await stack.spawn();
    });
    afterAll(() => stack?.stop().finally(() => outside.stop()));

    const say = async (id, text, call?) => (await stack.chat('waits', text, id, call)).response;
    const get = async (id, path = '') => (await stack.call('GET', `${P}/sessions/${id}${path}`)).body;
    const hears = (id, text) =>
      eventually(
        async () => (await get(id, '/messages')).messages.some(({ content }) => content.includes(text)),
        `"${text}"`,
        15_000,
      );

    it('returns from a child, under an old session token, and answers a retry as before', async () => {
      expect(await say(notes.child, '2468', ONCE)).toBe('Town?');
      expect(await say(notes.child, 'Leeds', { key: notes.token })).toContain('Back from Leeds.');
    });

    it('finishes a delegate', async () => {
      await hears(notes.delegate, 'The clerk found R-1.');
      expect(outside.bodies('/look')).toHaveLength(1);
    });

    it('does not repeat a write that was cut off', async () => {
      await hears(notes.write, 'Not known to be done.');
      expect(outside.bodies('/pay')).toEqual([]);
    });

    it('takes a confirmation', async () => {
      expect(await say(notes.confirmation, 'yes')).toContain('Done: R-1.');
    });

    it("takes a reviewer's answer, and delivers the event that was still unsent", async () => {
      const answer = { resolution: { decision: 'no', respondedBy: 'Ana' }, apply: true };
      await post(stack, notes.review, '/escalation/resolve', answer);
      expect((await get(notes.review)).session.status).toBe('completed');
      await eventually(() => outside.bodies('/events').some((body) => body.includes(notes.review)));
    });

    it('raises a task whose deadline has passed', async () => {
      await eventually(async () => (await get(notes.overdue, '/escalation')).data.level === 1);
      expect((await stack.call('GET', `${P}/human-tasks?assignedToTeam=leads`)).body.total).toBe(1);
    });

    it('lets a person take a queued transfer', async () => {
      expect((await post(stack, notes.queued, '/desk/take')).body.data.status).toBe('active');
    });

    it("takes a survey's answer", async () => {
      await say(notes.survey, '5');
      expect((await get(notes.survey, '/escalation')).data.transfer.survey).toMatchObject({ score: 5 });
    });

    it('talks both ways with an outside desk', async () => {
      const body = { type: 'said', transfer: notes.transfer, text: 'Still here.' };
      const headers = {
        'webhook-id': 'one',
        'webhook-timestamp': String(OPENED_AT / SECOND),
        'webhook-signature': new Webhook(WEBHOOK_SECRET).sign(
          'one',
          new Date(OPENED_AT),
          JSON.stringify(body),
        ),
      };
      expect((await stack.call('POST', '/desks/waits/outside', { body, headers, key: null })).status).toBe(
        200,
      );
      await hears(notes.desk, 'Still here.');
      await say(notes.desk, 'Me too.');
      await eventually(() => outside.bodies('/desk').some((sent) => sent.includes('Me too.')));
    });

    it("takes a remote agent's callback", async () => {
      await fetch(stack.router.url + notes.callback.path, {
        method: 'POST',
        headers: { 'content-type': 'application/json', 'x-a2a-notification-token': notes.callback.token },
        body: JSON.stringify({ task: BOOKED }),
      });
      await hears(notes.remote, 'See you at 09:30.');
    });

    it("keeps API keys, and a user's memory", async () => {
      expect((await stack.call('GET', `${P}/sessions`, { key: notes.key })).body.total).toBe(11);
      expect(await say((await open(stack, 'Cafe')).session.id, 'hi')).toBe('Drink? Usually mocha.');
    });
  });
});
