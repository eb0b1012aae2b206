import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Environment } from '@handback/contracts';
import type { Sources } from '@handback/language';
import { Runtime } from '@handback/runtime';
import { openCluster } from '@handback/store';
import { writeFiles } from '../support/host';
import type { PrivateServers } from '../support/private-servers';
import { ADMIN_KEY, handback, Process } from '../support/stack';
import { Proxy } from './proxy';
import { PROJECT } from './shop';

export const SERVICES = ['router', 'executor', 'delegate-worker', 'escalation', 'desk-connector'] as const;
export type ServiceName = (typeof SERVICES)[number];

export const NAMESPACE = 'faults';
const SETTINGS = {
  HANDBACK_NAMESPACE: NAMESPACE,
  HANDBACK_API_KEY: ADMIN_KEY,
  HANDBACK_SECRET: 'a-secret-for-the-fault-harness-0123456789',
};
const START_ATTEMPTS = 5;

/** One copy of one service, with its own way to each server. */
export class Copy {
  process?: Process;
  /** Of the latest process that came up, so that clients go on calling a dead one. */
  url = '';
  readonly toRedis: Proxy;
  readonly toRabbit: Proxy;
  private stopped = false;

  constructor(
    readonly service: ServiceName,
    readonly name: string,
    private readonly cluster: Cluster,
  ) {
    this.toRedis = new Proxy(cluster.servers.env.REDIS_URL);
    this.toRabbit = new Proxy(cluster.servers.env.AMQP_URL);
  }

  /** A process that loses Redis while it starts may exit, and is started again as a supervisor would. A slow one is waited for. */
  async start(): Promise<void> {
    const args = [this.cluster.project, '--port', '0', '--host', '127.0.0.1', '--only', this.service];
    const env = { ...process.env, ...SETTINGS, REDIS_URL: this.toRedis.url, AMQP_URL: this.toRabbit.url };
    for (let attempt = 1; !this.stopped; attempt++) {
      if (!this.process || !this.isAlive) this.process = new Process(args, env);
      try {
        this.url = (await this.process.ready()).url;
        return;
      } catch (error) {
        if (attempt === START_ATTEMPTS) throw error;
      }
    }
  }

  get isAlive(): boolean {
    return this.process?.child.exitCode === null && this.process.child.signalCode === null;
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.process?.kill();
    this.toRedis.stop();
    this.toRabbit.stop();
  }
}

/** Two copies of each service, a process apiece. */
export class Cluster {
  readonly copies: Copy[];
  private readonly dir = mkdtempSync(join(tmpdir(), 'handback-faults-'));
  readonly project = join(this.dir, PROJECT);
  /** Reads the store directly, and drives no run. */
  observer!: Runtime;

  constructor(readonly servers: PrivateServers) {
    this.copies = SERVICES.flatMap((service) =>
      [1, 2].map((n) => new Copy(service, `${service} ${n}`, this)),
    );
  }

  copiesOf(service: ServiceName): Copy[] {
    return this.copies.filter((copy) => copy.service === service);
  }

  async start(sources: Sources): Promise<void> {
    const { REDIS_URL: redisUrl, AMQP_URL: amqpUrl } = this.servers.env;
    const ignore = (): void => undefined;
    writeFiles(this.project, sources);
    this.observer = new Runtime({
      adapters: await openCluster({ redisUrl, amqpUrl, namespace: NAMESPACE, onError: ignore }),
      environment: { ...Environment.parse(SETTINGS), ...SETTINGS },
      log: { info: ignore, warn: ignore, error: ignore },
    });
    await Promise.all(this.copies.flatMap(({ toRedis, toRabbit }) => [toRedis.start(), toRabbit.start()]));
    await Promise.all(this.copies.map((copy) => copy.start()));
  }

  /** The processes keep their old folder, as they would their old image. */
  async deploy(sources: Sources): Promise<void> {
    const folder = writeFiles(join(this.dir, 'next', PROJECT), sources);
    const { status, stderr } = await handback(['deploy', folder], {
      env: { ...process.env, ...SETTINGS, ...this.servers.env },
    });
    if (status) throw new Error(`The deploy failed: ${stderr}`);
  }

  async stop(): Promise<void> {
    await Promise.all(this.copies.map((copy) => copy.stop()));
    rmSync(this.dir, { recursive: true, force: true });
    // With a server down, closing may wait for it.
    void this.observer?.close().catch(() => undefined);
  }
}
