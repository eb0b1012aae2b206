import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Environment, SECOND, Secret } from '@handback/contracts';
import type { Log } from '@handback/runner';
import { newKeySecret, Runtime } from '@handback/runtime';
import { openCluster, openEmbedded, type Adapters, type OnError } from '@handback/store';
import { terminalLog } from './logs';
import { UsageError } from './usage-error';

const REPEAT_AFTER_MS = 10 * SECOND;
const COMMAND_CONNECT_MS = 15 * SECOND;

export function readEnvironment(): Environment {
  // Compose files and shells often pass an unset variable on as an empty one.
  const { data, error } = Environment.safeParse(
    Object.fromEntries(Object.entries(process.env).filter(([, value]) => value)),
  );
  if (error)
    throw new UsageError(
      error.issues
        .map(({ path, message }) => `${path.join('.') || 'The environment'}: ${message}`)
        .join('\n'),
    );
  return data;
}

/** Reads a secret from the data folder, making it the first time. */
function kept(file: string, make: () => string): string {
  if (!existsSync(file)) writeFileSync(file, `${make()}\n`, { mode: 0o600, flag: 'wx', flush: true });
  const { data, error } = Secret.safeParse(readFileSync(file, 'utf8'));
  if (error) throw new UsageError(`${file}: ${error.issues[0]?.message}`);
  return data;
}

/** A connection that is down fails again on every retry; it is logged once in a while. */
function onErrorOf(log: Log): OnError {
  const loggedAt = new Map<string, number>();
  return (error, source) => {
    if (Date.now() - (loggedAt.get(source) ?? 0) < REPEAT_AFTER_MS) return;
    loggedAt.set(source, Date.now());
    const { message, code } = error as { message?: string; code?: string };
    log.warn({ source }, `${source}: ${message || code}`);
  };
}

/** Stored data cannot be read with another secret, so a process that has one must not start. */
async function checkSecret({ store, vault, now }: Runtime): Promise<void> {
  await store.write('secret', [['putIfAbsent', 'secret:id', vault.keyId]], now());
  if ((await store.get('secret', 'secret:id')) !== vault.keyId)
    throw new UsageError(
      'HANDBACK_SECRET is not the one that this store was first used with. Set that one, or use a new data folder or HANDBACK_NAMESPACE.',
    );
}

/** Opens the cluster that the environment names, or else the embedded store in `data`. */
export async function connect(given: Environment, data: string, log: Log): Promise<Runtime> {
  const { REDIS_URL: redisUrl, AMQP_URL: amqpUrl, HANDBACK_NAMESPACE: namespace } = given;
  let { HANDBACK_SECRET, HANDBACK_API_KEY } = given;
  let adapters: Adapters;
  if (redisUrl && amqpUrl) {
    if (!HANDBACK_SECRET || !HANDBACK_API_KEY)
      throw new UsageError(
        'A cluster needs HANDBACK_SECRET and HANDBACK_API_KEY, the same in every process. Make each with: openssl rand -hex 32',
      );
    adapters = await openCluster({ redisUrl, amqpUrl, namespace, onError: onErrorOf(log) });
  } else {
    mkdirSync(data, { recursive: true, mode: 0o700 });
    HANDBACK_SECRET ??= kept(join(data, 'secret'), () => randomBytes(32).toString('hex'));
    HANDBACK_API_KEY ??= kept(join(data, 'api-key'), newKeySecret);
    const file = join(data, `${namespace}.db`);
    // SQLite would let everyone read a new file. It gives the WAL the same mode.
    appendFileSync(file, '', { mode: 0o600 });
    adapters = await openEmbedded(file, onErrorOf(log));
  }
  const runtime = new Runtime({
    adapters,
    log,
    environment: { ...given, HANDBACK_SECRET, HANDBACK_API_KEY },
  });
  await checkSecret(runtime);
  return runtime;
}

/** Connects for the length of one command. A server waits for its store, and a command gives up. */
export async function withRuntime<T>(data: string, use: (runtime: Runtime) => Promise<T>): Promise<T> {
  const runtime = await new Promise<Runtime>((resolve, reject) => {
    connect(readEnvironment(), data, terminalLog).then(resolve, reject);
    setTimeout(
      () => reject(new UsageError('Redis cannot be reached. Check REDIS_URL.')),
      COMMAND_CONNECT_MS,
    ).unref();
  });
  return use(runtime).finally(() => runtime.close());
}
