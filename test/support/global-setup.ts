import { HOW_TO_GET_SERVERS, MissingProgram, startServers } from './private-servers';

/** What Jest's global set-up leaves for its teardown, which shares only `globalThis` with it. */
export const shared = globalThis as { afterAllTests?: () => unknown };

/** Gives the cluster tests their servers: the ones that the environment names, or else private ones. */
export default async function setUp(): Promise<void> {
  const { REDIS_URL, AMQP_URL, CI, HANDBACK_TEST_REDIS_NODES = 1 } = process.env;
  if (REDIS_URL && AMQP_URL) return;
  try {
    const { env, stop } = await startServers({ redisNodes: Number(HANDBACK_TEST_REDIS_NODES) });
    Object.assign(process.env, env);
    shared.afterAllTests = stop;
  } catch (error) {
    if (!(error instanceof MissingProgram)) throw error;
    const why = `${error.message}\nSet REDIS_URL and AMQP_URL, or install the programs with one of:\n${HOW_TO_GET_SERVERS}`;
    if (CI && CI !== 'false')
      throw new Error(`The cluster tests must run in CI, and ${why}`, { cause: error });
    Object.assign(process.env, { REDIS_URL: '', AMQP_URL: '' });
    // Said last, where it is read.
    shared.afterAllTests = () => console.warn(`\nThe cluster tests were SKIPPED: ${why}\n`);
  }
}
