import { join } from 'node:path';
import { describeBothModes, eventually, handback, sourcesOf, Stack, writeFiles } from '@handback/testing';

const counter = (edition) =>
  sourcesOf(`
    AGENT: Counter
    GOAL: "Take a ticket"
    GATHER:
      ticket:
        prompt: "${edition} asks"
    COMPLETE:
      - WHEN: ticket IS SET
        RESPOND: "${edition} answers"
  `);

describeBothModes('deploying while it runs', (mode) => {
  let stack: Stack;
  beforeAll(() => (stack = new Stack(mode).add('counter', counter('A'))).start());
  afterAll(() => stack.stop());

  const run = (...args) => handback([...args, '--data', join(stack.dir, 'data')], { env: stack.env });
  const deploy = (files) => run('deploy', writeFiles(stack.projects[0], files));
  /** Gives a session that has started on this edition. */
  const reaches = (edition) =>
    eventually(async () => {
      const { sessionId, response } = await stack.chat('counter', 'Hello');
      return response === `${edition} asks` && sessionId;
    }, `edition ${edition}`);

  it('moves new sessions forward and back, and leaves open ones on their version', async () => {
    const open = { A: await reaches('A') };
    await deploy(counter('B'));
    open.B = await reaches('B');
    await run('rollback', 'counter');
    await reaches('A');
    await deploy(counter('C'));
    await deploy(counter('C'));
    open.C = await reaches('C');
    // B was withdrawn, so it is passed over.
    await run('rollback', 'counter');
    await reaches('A');

    const { stdout } = await run('versions', 'counter');
    const rows = stdout
      .trim()
      .split('\n')
      .map((line) => line.split('\t'));
    expect(rows.map((row) => row.slice(2).join())).toEqual([
      'rollback,current',
      'deploy',
      'rollback',
      'deploy',
      'deploy',
    ]);
    await run('rollback', 'counter', rows[3][0]);
    await reaches('B');
    for (const [edition, sessionId] of Object.entries(open))
      expect((await stack.chat('counter', 'T-1', sessionId)).response).toBe(`${edition} answers`);
  });

  if (mode === 'cluster')
    it('changes nothing for a broken folder, or an unknown project or version', async () => {
      const before = await run('versions', 'counter');
      const refusals = await Promise.all([
        deploy({ 'handback.yaml': 'entry: Nobody' }),
        run('rollback', 'countr'),
        run('rollback', 'counter', 'abc'),
      ]);
      expect(refusals.map(({ status, stdout, stderr }) => `${status} ${stdout}${stderr}`)).toEqual([
        expect.stringMatching(/^1 .*Nobody/s),
        expect.stringMatching(/^1 .*Did you mean "counter"/),
        expect.stringMatching(/^1 .*no version abc/),
      ]);
      expect(await run('versions', 'counter')).toEqual(before);
    });
});
