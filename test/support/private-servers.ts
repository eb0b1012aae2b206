// Redis and RabbitMQ of our own, on free loopback ports. No Jest global is used, so the benchmark can import this.
import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { connect } from 'amqplib';
import { Redis } from 'ioredis';
import { makeCertificates, type Certificates } from './certificates';
import { eventually, killChild, writeFiles } from './host';

export const HOW_TO_GET_SERVERS = [
  '  apt-get install redis-server rabbitmq-server',
  '  conda install -c conda-forge redis-server rabbitmq-server',
].join('\n');

/** Debian's `rabbitmq-server` on the PATH is a wrapper that insists on the system's own user. The program is here. */
const DEBIAN_RABBITMQ = '/usr/lib/rabbitmq/bin';
const DEBIAN_WRAPPERS = ['/usr/sbin', '/sbin'];
/** On loopback, and with no busy waiting. */
const ERLANG_ARGS = '-kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none';
const START_TIMEOUT_MS = 120_000;
const KEPT_OUTPUT = 4000;
const REDIS_SLOTS = 16_384;

export class MissingProgram extends Error {}

/** `elsewhere` names folders to try after the PATH. */
export function programPath(name: string, elsewhere = [DEBIAN_RABBITMQ]): string {
  const folders = (process.env['PATH'] ?? '').split(delimiter);
  const isWrapper = (folder: string): boolean =>
    name.startsWith('rabbitmq') && DEBIAN_WRAPPERS.includes(folder) && existsSync(DEBIAN_RABBITMQ);
  const path = [...folders.filter((folder) => !isWrapper(folder)), ...elsewhere]
    .map((folder) => join(folder, name))
    .find((candidate) => existsSync(candidate));
  if (!path) throw new MissingProgram(`${name} is not installed.`);
  return path;
}

/** Below the range that outgoing connections draw from, so that none takes a server's port while it restarts. */
function holdPort(): Promise<Server> {
  const server = createServer().listen(randomInt(10_000, 32_768), '127.0.0.1');
  return once(server, 'listening').then(
    () => server,
    (error: NodeJS.ErrnoException) => (error.code === 'EADDRINUSE' ? holdPort() : Promise.reject(error)),
  );
}

/** All are held open at once, so that they differ. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = await Promise.all(Array.from({ length: count }, holdPort));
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

  /** Runs one of the server's own tools in its environment, which names this server and no other. */
  async tool(name: string, ...args: string[]): Promise<void> {
    await promisify(execFile)(programPath(name), args, {
      cwd: this.dir,
      env: { ...process.env, ...this.launch.env },
    });
  }

  /** Resolves once the process is gone. */
  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    if (this.child) await killChild(this.child, signal);
  }

  /** For SIGSTOP and SIGCONT, which do not end it. */
  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }

  /** Brings it back if it was killed or frozen. */
  async revive(): Promise<void> {
    if (!this.child?.kill('SIGCONT')) await this.start();
  }

  async restart(signal?: NodeJS.Signals): Promise<void> {
    await this.kill(signal);
    await this.start();
  }
}

/** Runs one command on one node. */
export async function askRedis(
  url: string,
  command: (string | number)[],
  tls?: Certificates,
): Promise<string> {
  const redis = new Redis(url, {
    lazyConnect: true,
    retryStrategy: () => null,
    tls: tls && { ca: readFileSync(tls.ca) },
  });
  await redis.on('error', () => undefined).connect();
  const [name, ...args] = command;
  return String(await redis.call(String(name), args).finally(() => redis.disconnect()));
}

function redisLaunch(url: string, extraArgs: string[], tls?: Certificates): Launch {
  const { port, password } = new URL(url);
  const settings = {
    bind: '127.0.0.1',
    save: '',
    port: tls ? '0' : port,
    ...(tls && {
      'tls-port': port,
      'tls-cert-file': tls.cert,
      'tls-key-file': tls.key,
      'tls-ca-cert-file': tls.ca,
      'tls-auth-clients': 'no',
      'tls-cluster': 'yes',
      requirepass: decodeURIComponent(password),
    }),
  };
  return {
    program: programPath('redis-server'),
    args: [...Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]), ...extraArgs],
    probe: () => askRedis(url, ['PING'], tls),
  };
}

/** Shares the slots out evenly, and waits until the nodes agree. */
async function formCluster(urls: string[], busPorts: number[], tls?: Certificates): Promise<void> {
  const firstSlot = (node: number): number => Math.round((node * REDIS_SLOTS) / urls.length);
  for (const [node, url] of urls.entries()) {
    await askRedis(url, ['CLUSTER', 'ADDSLOTSRANGE', firstSlot(node), firstSlot(node + 1) - 1], tls);
    for (const [other, otherUrl] of urls.slice(0, node).entries())
      await askRedis(
        url,
        ['CLUSTER', 'MEET', '127.0.0.1', new URL(otherUrl).port, busPorts[other] ?? 0],
        tls,
      );
  }
  for (const url of urls)
    await eventually(
      async () => (await askRedis(url, ['CLUSTER', 'INFO'], tls)).includes('cluster_state:ok'),
      'the Redis Cluster to form',
    );
}

function rabbitLaunch(
  dir: string,
  url: string,
  distPort: number,
  epmd: NodeJS.ProcessEnv,
  tls?: Certificates,
): Launch {
  const { port } = new URL(url);
  writeFiles(dir, {
    'rabbitmq.conf': tls
      ? `listeners.tcp = none\nlisteners.ssl.1 = 127.0.0.1:${port}\nssl_options.certfile = ${tls.cert}\nssl_options.keyfile = ${tls.key}\nssl_options.verify = verify_none\n`
      : `listeners.tcp.1 = 127.0.0.1:${port}\n`,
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
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: ERLANG_ARGS,
      RABBITMQ_CTL_ERL_ARGS: ERLANG_ARGS,
      // The start script then becomes the broker, so signals reach it, and it ends when our pipe to it closes.
      RABBITMQ_ALLOW_INPUT: 'true',
    },
    probe: async () => (await connect(url, tls && { ca: readFileSync(tls.ca) })).close(),
  };
}

export interface PrivateServers {
  /** The one that `REDIS_URL` names. */
  redis: PrivateServer;
  redisNodes: { server: PrivateServer; url: string }[];
  certificates?: Certificates;
  rabbit: PrivateServer;
  env: { REDIS_URL: string; AMQP_URL: string };
  /** Ends the servers and removes their data. */
  stop(): Promise<void>;
}

/** Redis arguments under which it keeps all that it acknowledged through a SIGKILL. */
export const DURABLE_REDIS = ['--appendonly', 'yes', '--appendfsync', 'always'];

export interface ServerOptions {
  redisArgs?: string[];
  /** More than one make a Redis Cluster, with no replicas. */
  redisNodes?: number;
  /** The servers speak only TLS, under a private authority, and Redis wants a password. */
  tls?: boolean;
}

/** Throws `MissingProgram` where they are not installed. */
export async function startServers({
  redisArgs = [],
  redisNodes: count = 1,
  tls,
}: ServerOptions = {}): Promise<PrivateServers> {
  const [amqpPort, distPort = 0, epmdPort, ...busPorts] = await freePorts(3 + 2 * count);
  const urls = busPorts
    .splice(count)
    .map((port) => (tls ? `rediss://:p%40ss%2Fword@localhost:${port}` : `redis://127.0.0.1:${port}`));
  const env = {
    REDIS_URL: urls[0] ?? '',
    AMQP_URL: `${tls ? 'amqps://localhost' : 'amqp://127.0.0.1'}:${amqpPort}`,
  };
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
    const certificates = tls ? makeCertificates(dir) : undefined;
    const redisNodes = urls.map((url, node) => {
      const inCluster = `--cluster-enabled yes --cluster-port ${busPorts[node]} --cluster-config-file nodes-${node}.conf --appenddirname node-${node}`;
      return {
        url,
        server: add(
          redisLaunch(url, [...(count > 1 ? inCluster.split(' ') : []), ...redisArgs], certificates),
        ),
      };
    });
    const rabbit = add(rabbitLaunch(dir, env.AMQP_URL, distPort, epmdEnv, certificates));
    // Left to itself, Erlang would start a name server that outlives the broker.
    await add({ program: programPath('epmd'), args: [], env: epmdEnv }).start();
    const startRedis = async (): Promise<void> => {
      await Promise.all(redisNodes.map(({ server }) => server.start()));
      if (count > 1) await formCluster(urls, busPorts, certificates);
    };
    await Promise.all([startRedis(), rabbit.start()]);
    return { redis: redisNodes[0]?.server as PrivateServer, redisNodes, certificates, rabbit, env, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
