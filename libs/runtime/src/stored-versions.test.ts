import { checkProject, hasErrors } from '@handback/language';
import { sourcesOf } from '@handback/testing';
import { openLocal } from './local';

it('runs a stored version that the checker now rejects', async () => {
  const sources = sourcesOf(`
    AGENT: Post
    GATHER:
      code:
        prompt: "Which parcel?"
    HANDOFF:
      - TO: Nobody
        WHEN: code == "lost"
  `);
  expect(hasErrors(checkProject(sources).diagnostics)).toBe(true);
  const runtime = await openLocal({
    log: { info: () => undefined, warn: console.warn, error: console.error },
  });
  await runtime.projects.publish('old', sources);
  const ref = runtime.sessions.newRef('old', 'test');
  const { said } = await runtime.sessions.send(ref, { type: 'message', text: 'hi' }, { opening: {} });
  await runtime.close();
  expect(said.at(-1).content).toBe('Which parcel?');
});
