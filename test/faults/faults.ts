import { setTimeout as sleep } from 'node:timers/promises';
import { TRANSFER } from '@handback/contracts';
import { dueQueue, LEASE_MS } from '@handback/runner';
import { DELEGATE, NOTIFICATION, SESSION } from '@handback/runtime';
import { connect, type ConfirmChannel } from 'amqplib';
import { Redis } from 'ioredis';
import { eventually } from '../support/host';
import { Chance } from './chance';
import { NAMESPACE, SERVICES, type Copy } from './cluster';
import { shop } from './shop';
import type { World } from './world';

export const RUN_KINDS = [SESSION, DELEGATE, TRANSFER, NOTIFICATION];
const MANY = 10_000;

/** Faults overlap, but for those that need the same thing. */
type Need = Copy | 'redis' | 'rabbit' | 'deploy';

interface Fault {
  needs: Need[];
  /** Ends once the damage is undone. */
  strike(using: (needs: Need[], work: () => Promise<void>) => Promise<void>): Promise<void>;
}

type Kind = (world: World, chance: Chance) => Fault;

async function withChannel<T>({ cluster }: World, use: (channel: ConfirmChannel) => Promise<T>): Promise<T> {
  const connection = await connect(cluster.servers.env.AMQP_URL);
  try {
    const channel = await connection.createConfirmChannel();
    const result = await use(channel);
    await channel.waitForConfirms();
    return result;
  } finally {
    await connection.close();
  }
}

const publishing = (world: World, messagesFor: (kind: string) => Promise<string[]>): Promise<void> =>
  withChannel(world, async (channel) => {
    for (const kind of RUN_KINDS)
      for (const message of await messagesFor(kind))
        channel.sendToQueue(`${NAMESPACE}.${dueQueue(kind)}`, Buffer.from(message));
  });

/** A run under a lease is due at the lease's end, and only a live process can change that. */
async function timeTakeover(world: World, killedAt: number): Promise<void> {
  const leased = async (): Promise<string[]> =>
    (await world.cluster.observer.store.due(SESSION, killedAt + LEASE_MS, MANY))
      .filter(({ score }) => score > killedAt)
      .map(({ member, score }) => `${member} ${score}`);
  // By now the other executor has renewed its own leases.
  await sleep(LEASE_MS / 2);
  const stranded = new Set(await leased());
  if (!stranded.size) return;
  const moved = async (): Promise<boolean> => !(await leased()).some((each) => stranded.has(each));
  await eventually(moved, 'a takeover', world.options.patience * 1000).catch(() => undefined);
  const ms = Date.now() - killedAt;
  world.takeovers.push({ sessions: stranded.size, ms });
  if (ms > world.options.takeover * 1000) world.find('takeover', `${stranded.size} sessions took ${ms} ms`);
}

/** A process that is gone before we end it has crashed by itself. */
export function expectAlive(world: World, { name, process, isAlive }: Copy): void {
  if (!isAlive) world.find('process', `${name} died by itself: ${process?.output.slice(-1500)}`);
}

async function end(world: World, copy: Copy, signal: NodeJS.Signals): Promise<void> {
  expectAlive(world, copy);
  await copy.process?.kill(signal);
}

async function freezeFor(signal: (name: NodeJS.Signals) => unknown, ms: number): Promise<void> {
  signal('SIGSTOP');
  await sleep(ms);
  signal('SIGCONT');
}

const freeze = (copy: Copy, ms: number): Fault => ({
  needs: [copy],
  strike: () => freezeFor((name) => copy.process?.child.kill(name), ms),
});

const OTHERS = SERVICES.filter((service) => service !== 'executor');
const other = ({ cluster }: World, chance: Chance): Copy =>
  chance.pick(cluster.copiesOf(chance.pick(OTHERS)));
const pastLease = (chance: Chance): number => LEASE_MS + chance.between(500, 2000);

/** Each kind of fault, with its share of a run. */
export const KINDS: Record<string, [share: number, kind: Kind]> = {
  'kill-executor': [
    16,
    (world, chance) => {
      const executors = world.cluster.copiesOf('executor');
      const copy = chance.pick(executors);
      return {
        // The takeover is timed, so nothing else may stand in its way.
        needs: [...executors, 'redis'],
        async strike() {
          await end(world, copy, 'SIGKILL');
          await Promise.all([timeTakeover(world, Date.now()), copy.start()]);
        },
      };
    },
  ],
  'kill-other': [
    32,
    (world, chance) => {
      const copy = other(world, chance);
      return { needs: [copy], strike: () => end(world, copy, 'SIGKILL').then(() => copy.start()) };
    },
  ],
  'freeze-executor': [
    10,
    ({ cluster }, chance) => freeze(chance.pick(cluster.copiesOf('executor')), pastLease(chance)),
  ],
  'freeze-other': [24, (world, chance) => freeze(other(world, chance), pastLease(chance))],
  'cut-redis': [
    44,
    ({ cluster }, chance) => {
      const copy = chance.pick(cluster.copies);
      const ms = chance.oneIn(4) ? pastLease(chance) : chance.between(0, 500);
      return { needs: [copy], strike: () => copy.toRedis.cut(ms) };
    },
  ],
  'cut-rabbit': [
    24,
    ({ cluster }, chance) => {
      const [copy, ms] = [chance.pick(cluster.copies), chance.between(0, 2000)];
      return { needs: [copy], strike: () => copy.toRabbit.cut(ms) };
    },
  ],
  'kill-redis': [
    6,
    ({ cluster: { servers, observer } }, chance) => ({
      needs: ['redis'],
      async strike() {
        await servers.redis.kill();
        await sleep(chance.between(0, 2000));
        await servers.redis.start();
        await eventually(() => observer.store.isUp(), 'Redis to load its data');
      },
    }),
  ],
  'fill-redis': [
    5,
    ({ cluster }, chance) => ({
      needs: ['redis'],
      async strike() {
        const redis = new Redis(cluster.servers.env.REDIS_URL);
        // The limit comes down to just above what is stored, and ballast takes the rest.
        const used = Number(/used_memory:(\d+)/.exec(await redis.info('memory'))?.[1]);
        await redis.config('SET', 'maxmemory', used + 2 ** 20);
        await redis.setrange('ballast', 2 ** 23, 'x').catch(() => undefined);
        await sleep(chance.between(1000, 3000));
        await redis.del('ballast');
        await redis.config('SET', 'maxmemory', 0);
        redis.disconnect();
      },
    }),
  ],
  'kill-rabbit': [
    3,
    ({ cluster }) => ({ needs: ['rabbit'], strike: () => cluster.servers.rabbit.restart() }),
  ],
  'rabbit-alarm': [
    4,
    ({ cluster: { servers } }, chance) => ({
      needs: ['rabbit'],
      async strike() {
        await servers.rabbit.tool('rabbitmqctl', 'set_vm_memory_high_watermark', '0');
        await sleep(chance.between(2000, 4000));
        await servers.rabbit.tool('rabbitmqctl', 'set_vm_memory_high_watermark', '0.4');
      },
    }),
  ],
  'bad-messages': [
    14,
    (world) => ({
      needs: ['rabbit'],
      strike: () =>
        publishing(world, async () => [
          '',
          '{"runIds": [',
          '\u0000\uffff',
          'null',
          '{"type": "unknown"}',
          '{"runIds": [7, null]}',
          '{"runIds": ["", "shop:nobody", "/"]}',
          JSON.stringify({ runIds: ['x'.repeat(100_000)] }),
        ]),
    }),
  ],
  'repeated-messages': [
    16,
    (world) => ({
      needs: ['rabbit', 'redis'],
      strike: () =>
        publishing(world, async (kind) => {
          const busy = await world.cluster.observer.store.due(kind, Date.now() + LEASE_MS, 500);
          const call = JSON.stringify({ runIds: busy.map(({ member }) => member) });
          return [call, call];
        }),
    }),
  ],
  redeploy: [
    2,
    (world, chance) => ({
      needs: ['deploy'],
      async strike(using) {
        await using(['redis'], async () => {
          const span = { from: Date.now(), to: Infinity };
          await world.cluster.deploy(shop(world.outside.url, world.deploys.push(span) - 1));
          span.to = Date.now();
        });
        for (const copy of chance.shuffled(world.cluster.copies))
          await using([copy], async () => {
            await end(world, copy, 'SIGTERM');
            if (copy.process?.child.exitCode !== 0)
              world.find(
                'process',
                `${copy.name} did not stop cleanly: ${copy.process?.output.slice(-1500)}`,
              );
            await copy.start();
          });
      },
    }),
  ],
};

/** Each kind once, and then by their shares. */
function planOf({ options: { seed, faults, only } }: World): string[] {
  const kinds = Object.entries(KINDS).filter(([name]) => only?.includes(name) ?? true);
  const chance = new Chance([seed, 'plan']);
  const more = chance.shuffled(kinds.flatMap(([name, [share]]) => Array<string>(share - 1).fill(name)));
  const all = [...kinds.map(([name]) => name), ...more];
  return chance.shuffled(Array.from({ length: faults }, (_, at) => all[at % all.length] as string));
}

/** Strikes with each planned fault, no sooner than its share of the run has gone by. */
export async function strikeAll(world: World, progress: () => number): Promise<void> {
  const queues = new Map<Need, Promise<unknown>>();
  const using = (needs: Need[], work: () => Promise<void>): Promise<void> => {
    const done = Promise.all(needs.map((need) => queues.get(need))).then(work);
    for (const need of needs) queues.set(need, done);
    return done;
  };
  const plan = planOf(world);
  await Promise.all(
    plan.map(async (kind, at) => {
      while (progress() < ((at + 1) / (plan.length + 1)) * 0.9) await sleep(100);
      const { needs, strike } = (KINDS[kind] as [number, Kind])[1](
        world,
        new Chance([world.options.seed, 'fault', at]),
      );
      await using(needs, async () => {
        const span = { kind, from: Date.now(), to: Infinity };
        world.faults.push(span);
        await strike(using);
        span.to = Date.now();
        const target = needs.length === 1 && typeof needs[0] === 'object' ? ` on ${needs[0].name}` : '';
        world.log(`${kind}${target}, for ${span.to - span.from} ms`);
      });
    }),
  );
}
