import { setTimeout as sleep } from 'node:timers/promises';
import { connect, type ChannelModel, type RecoveringChannelModel } from 'amqplib';
import { DURABLE_REDIS, startServers } from '../support/private-servers';
import { Checker } from './checker';
import { Cluster, NAMESPACE } from './cluster';
import { Customer } from './customer';
import { strikeAll } from './faults';
import { Outside } from './outside';
import { scriptOf } from './scripts';
import { shop } from './shop';
import { World, type Options } from './world';

const MAX_OPEN = 150;
const FEW_OPEN = 40;
/** How far ahead of the faults the conversations get at full load, as a share of the run. */
const MAX_LEAD = 0.25;
/** Bounds the memory of a run whose faults fall behind. */
const MAX_OVERRUN = 10;
const CHECKED_AT_ONCE = 100;

/** A durable subscriber to the task events, as another system would be. */
async function subscribe({ cluster, outside }: World): Promise<RecoveringChannelModel> {
  const setup = async (model: ChannelModel): Promise<void> => {
    const channel = (await model.createChannel()).on('error', () => undefined);
    await channel.assertExchange(`${NAMESPACE}.events`, 'topic');
    await channel.assertQueue('subscriber');
    await channel.bindQueue('subscriber', `${NAMESPACE}.events`, '#');
    await channel.consume('subscriber', (message) => {
      if (!message) return;
      outside.exchange.addEvent(message.content.toString());
      channel.ack(message);
    });
  };
  const connection = await connect(cluster.servers.env.AMQP_URL, { recovery: { setup, maxDelay: 1000 } });
  return connection.on('error', () => undefined);
}

async function converse(world: World): Promise<Customer[]> {
  const { seed, conversations, faults, seconds } = world.options;
  const customers: Customer[] = [];
  const open = new Set<Promise<unknown>>();
  const progress = (): number => customers.length / conversations;
  const faultsOver = (): number =>
    faults ? world.faults.filter(({ to }) => to < Infinity).length / faults : 1;
  const arrive = async (): Promise<void> => {
    const start = Date.now();
    while (progress() < (faultsOver() < 1 ? MAX_OVERRUN : 1)) {
      // On a slow machine restarts fall behind, and a full load would leave them still less of it.
      const room = progress() > faultsOver() + MAX_LEAD ? FEW_OPEN : MAX_OPEN;
      if (open.size >= room || progress() > (Date.now() - start) / 1000 / seconds) {
        await sleep(10);
        continue;
      }
      const customer = new Customer(world, scriptOf(seed, customers.length));
      const playing: Promise<unknown> = customer.play().finally(() => open.delete(playing));
      open.add(playing);
      if (customers.push(customer) % 500 === 0) world.log(`${customers.length} conversations begun`);
    }
  };
  await Promise.all([arrive(), strikeAll(world, progress)]);
  await Promise.all(open);
  return customers;
}

export interface Result extends Pick<World, 'options' | 'findings' | 'figures' | 'takeovers'> {
  seconds: number;
  conversations: number;
  faults: Record<string, number>;
  repeatedDeliveries: number;
}

async function exercise(world: World): Promise<Result> {
  const { cluster, outside, options, findings, figures, takeovers } = world;
  const start = Date.now();
  await outside.start();
  await cluster.start(shop(outside.url, 0));
  const customers = await converse(world);
  const checker = new Checker(world);
  const finished = customers.filter((customer) => customer.finished);
  while (finished.length)
    await Promise.all(finished.splice(0, CHECKED_AT_ONCE).map((each) => checker.checkConversation(each)));
  await checker.checkRest(customers.length);

  const faults: Record<string, number> = {};
  for (const kind of world.faults.map((fault) => fault.kind).sort()) faults[kind] = (faults[kind] ?? 0) + 1;
  return {
    options,
    seconds: Math.round((Date.now() - start) / 1000),
    conversations: customers.length,
    faults,
    figures,
    repeatedDeliveries: outside.desk.repeats + outside.webhook.repeats + outside.exchange.repeats,
    takeovers,
    findings,
  };
}

/** One whole run. Whatever it started is gone when it settles, also after `interrupted` rejects. */
export async function run(options: Options, interrupted: Promise<never>): Promise<Result> {
  const servers = await startServers({ redisArgs: DURABLE_REDIS });
  const world = new World(options, new Cluster(servers), new Outside(options.seed));
  // An uncaught error leaves no time to wait, and the signals are sent at once.
  process.once('exit', () => void world.cluster.stop());
  try {
    const subscriber = await subscribe(world);
    const result = await Promise.race([exercise(world), interrupted]);
    await subscriber.close();
    return result;
  } finally {
    await world.cluster.stop();
    world.outside.stop();
    await servers.stop();
  }
}
