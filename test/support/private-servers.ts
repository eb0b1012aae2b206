// Redis and RabbitMQ of our own, on free loopback ports. No Jest global is used, so the benchmark can import this.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { connect } from 'amqplib';
import { Redis } from 'ioredis';
import { eventually, killChild, writeFiles } from './host';

export const HOW_TO_GET_SERVERS = [
  '  apt-get install redis-server rabbitmq-server',
  '  conda install -c conda-forge redis-server rabbitmq-server',
].join('\n');

/** Debian's `rabbitmq-server` on the PATH is a wrapper that insists on the system's own user. The program is here. */
const DEBIAN_RABBITMQ = '/usr/lib/rabbitmq/bin';
const DEBIAN_WRAPPERS = ['/usr/sbin', '/sbin'];
const START_TIMEOUT_MS = 120_000;
const KEPT_OUTPUT = 4000;

export class MissingProgram extends Error {}

/** `elsewhere` names folders to try after the PATH. */
export function programPath(name: string, elsewhere = [DEBIAN_RABBITMQ]): string {
  const folders = (process.env['PATH'] ?? '').split(delimiter);
  const isWrapper = (folder: string): boolean =>
    name === 'rabbitmq-server' && DEBIAN_WRAPPERS.includes(folder) && existsSync(DEBIAN_RABBITMQ);
  const path = [...folders.filter((folder) => !isWrapper(folder)), ...elsewhere]
    .map((folder) => join(folder, name))
    .find((candidate) => existsSync(candidate));
  if (!path) throw new MissingProgram(`${name} is not installed.`);
  return path;
}

/** All are held open at once, so that they differ. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

interface Launch {
  program: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
  uid?: number;
  /** Throws until the server answers. */
  probe?(): Promise<unknown>;
}

/** One server process. It comes back on the same port, with the same data folder. */
export class PrivateServer {
  private child?: ChildProcess;

  constructor(
    private readonly dir: string,
    private readonly launch: Launch,
  ) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  async start(): Promise<void> {
    const { program, args, env, uid, probe } = this.launch;
    const child = (this.child = spawn(program, args, {
      cwd: this.dir,
      uid,
      env: { ...process.env, ...env },
    }));
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk: Buffer) => (output = (output + chunk.toString()).slice(-KEPT_OUTPUT)));
    await once(child, 'spawn');
    const answers = async (): Promise<boolean> => {
      if (child.exitCode !== null) throw new Error(`${program} exited:\n${output}`);
      return (probe?.() ?? Promise.resolve()).then(
        () => true,
        () => false,
      );
    };
    await eventually(answers, `${program} to answer`, START_TIMEOUT_MS);
  }

  /** Resolves once the process is gone. */
  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    if (this.child) await killChild(this.child, signal);
  }

  /** For SIGSTOP and SIGCONT, which do not end it. */
  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }

  async restart(signal?: NodeJS.Signals): Promise<void> {
    await this.kill(signal);
    await this.start();
  }
}

function redisLaunch(port: number, extraArgs: string[]): Launch {
  return {
    program: programPath('redis-server'),
    args: ['--bind', '127.0.0.1', '--port', String(port), '--save', '', ...extraArgs],
    async probe() {
      const redis = new Redis(port, '127.0.0.1', { lazyConnect: true, retryStrategy: () => null });
      await redis.on('error', () => undefined).connect();
      redis.disconnect();
    },
  };
}

function rabbitLaunch(dir: string, url: string, distPort: number, epmd: NodeJS.ProcessEnv): Launch {
  const { port } = new URL(url);
  writeFiles(dir, {
    'rabbitmq.conf': `listeners.tcp.1 = 127.0.0.1:${port}\n`,
    'rabbitmq-env.conf': '',
    enabled_plugins: '[].\n',
  });
  return {
    program: programPath('rabbitmq-server'),
    args: [],
    env: {
      ...epmd,
      HOME: dir,
      RABBITMQ_NODENAME: `handback-${port}@localhost`,
      RABBITMQ_DIST_PORT: String(distPort),
      RABBITMQ_CONFIG_FILE: join(dir, 'rabbitmq.conf'),
      RABBITMQ_CONF_ENV_FILE: join(dir, 'rabbitmq-env.conf'),
      RABBITMQ_ADVANCED_CONFIG_FILE: join(dir, 'advanced.config'),
      RABBITMQ_ENABLED_PLUGINS_FILE: join(dir, 'enabled_plugins'),
      RABBITMQ_MNESIA_BASE: join(dir, 'rabbitmq'),
      RABBITMQ_LOG_BASE: join(dir, 'log'),
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS:
        '-kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none',
      // The start script then becomes the broker, so signals reach it, and it ends when our pipe to it closes.
      RABBITMQ_ALLOW_INPUT: 'true',
    },
    probe: async () => (await connect(url)).close(),
  };
}

export interface PrivateServers {
  redis: PrivateServer;
  rabbit: PrivateServer;
  env: { REDIS_URL: string; AMQP_URL: string };
  /** Ends the servers and removes their data. */
  stop(): Promise<void>;
}

/** Redis arguments under which it keeps all that it acknowledged through a SIGKILL. */
export const DURABLE_REDIS = ['--appendonly', 'yes', '--appendfsync', 'always'];

/** Throws `MissingProgram` where they are not installed. */
export async function startServers({ redisArgs = [] as string[] } = {}): Promise<PrivateServers> {
  const [redisPort = 0, amqpPort, distPort = 0, epmdPort] = await freePorts(4);
  const env = { REDIS_URL: `redis://127.0.0.1:${redisPort}`, AMQP_URL: `amqp://127.0.0.1:${amqpPort}` };
  const dir = mkdtempSync(join(tmpdir(), 'handback-servers-'));
  const servers: PrivateServer[] = [];
  const add = (launch: Launch): PrivateServer =>
    servers[servers.push(new PrivateServer(dir, launch)) - 1] as PrivateServer;
  const killAll = (): Promise<unknown> => Promise.all(servers.map((server) => server.kill()));
  const stop = async (): Promise<void> => {
    process.off('exit', killAll);
    await killAll();
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  };
  process.on('exit', killAll);
  try {
    const epmdEnv = { ERL_EPMD_PORT: String(epmdPort), ERL_EPMD_ADDRESS: '127.0.0.1' };
    const redis = add(redisLaunch(redisPort, redisArgs));
    const rabbit = add(rabbitLaunch(dir, env.AMQP_URL, distPort, epmdEnv));
    // Left to itself, Erlang would start a name server that outlives the broker.
    await add({ program: programPath('epmd'), args: [], env: epmdEnv }).start();
    await Promise.all([redis.start(), rabbit.start()]);
    return { redis, rabbit, env, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
