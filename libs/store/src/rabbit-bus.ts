import { setTimeout as sleep } from 'node:timers/promises';
import {
  connect,
  type Channel,
  type ChannelModel,
  type ConfirmChannel,
  type ConsumeMessage,
  type RecoveringChannelModel,
} from 'amqplib';
import { batchCalls } from './calls';
import type { Bus, OnError } from './ports';

type Handler = (message: unknown) => Promise<void>;

/** Messages are acknowledged after the claim, so this bounds only what a frozen process can hold back. */
const PREFETCH = 16;
/** By then a sweep has found the work. */
const CALL_TTL_MS = 60_000;
const CONFIRM_WITHIN_MS = 15_000;
/** A broker that is short of memory reads nothing, so it never answers the goodbye. */
const CLOSE_WITHIN_MS = 1000;

export class RabbitBus implements Bus {
  private readonly handlers = new Map<string, Handler>();
  private connection?: RecoveringChannelModel;
  private channel?: Channel;
  /** Calls need no confirms, so events have a channel of their own. */
  private events?: ConfirmChannel;
  private blocked = false;

  private constructor(
    private readonly namespace: string,
    private readonly onError: OnError,
  ) {}

  /** Does not wait for the broker: work goes on without it. */
  static async open(url: string, namespace: string, onError: OnError): Promise<RabbitBus> {
    const bus = new RabbitBus(namespace, onError);
    const recovery = {
      waitForConnect: false,
      initialDelay: 100,
      maxDelay: 2000,
      setup: (model: ChannelModel) => bus.setUp(model),
    };
    bus.connection = (await connect(url, { noDelay: true, recovery }))
      .on('error', (error) => onError(error, 'RabbitMQ'))
      .on('connect-failed', (error) => onError(error, 'RabbitMQ'))
      .on('blocked', () => (bus.blocked = true))
      .on('unblocked', () => (bus.blocked = false));
    return bus;
  }

  private async setUp(model: ChannelModel): Promise<void> {
    const [channel, events] = [await model.createChannel(), await model.createConfirmChannel()];
    for (const each of [channel, events])
      each
        .on('error', (error) => this.onError(error, 'RabbitMQ'))
        .on('close', () => {
          if (this.channel === channel) this.channel = undefined;
          // Recovery watches the connection only, so a lost channel must take that down too.
          model.close().catch(() => undefined);
        });
    await events.assertExchange(`${this.namespace}.events`, 'topic', { durable: true });
    await channel.prefetch(PREFETCH);
    // A map's iterator also visits the handlers that are added while this waits.
    for (const [queue, handler] of this.handlers) await this.subscribe(channel, queue, handler);
    this.blocked = false;
    this.events = events;
    this.channel = channel;
  }

  private async subscribe(channel: Channel, queue: string, handler: Handler): Promise<void> {
    const name = `${this.namespace}.${queue}`;
    const take = async (message: ConsumeMessage | null): Promise<void> => {
      // The broker cancelled the consumer, as when its queue is deleted.
      if (!message) return channel.close();
      try {
        await handler(JSON.parse(message.content.toString()));
      } finally {
        channel.ack(message);
      }
    };
    await channel.assertQueue(name, { durable: true, messageTtl: CALL_TTL_MS });
    await channel.consume(
      name,
      (message) => void take(message).catch((error: unknown) => this.onError(error, name)),
    );
  }

  readonly call = batchCalls((queue, message) => {
    try {
      if (this.isUp())
        this.channel?.sendToQueue(`${this.namespace}.${queue}`, Buffer.from(JSON.stringify(message)));
    } catch (error) {
      this.onError(error, 'RabbitMQ');
    }
  });

  async publish(routingKey: string, messageId: string, json: string): Promise<void> {
    const { events } = this;
    if (!events || !this.isUp()) throw new Error('RabbitMQ cannot be reached.');
    const options = { persistent: true, messageId, contentType: 'application/json' };
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve, reject) => {
      timer = setTimeout(() => reject(new Error('RabbitMQ did not confirm the event.')), CONFIRM_WITHIN_MS);
      events.publish(`${this.namespace}.events`, routingKey, Buffer.from(json), options, (error: unknown) =>
        error ? reject(error) : resolve(),
      );
    }).finally(() => clearTimeout(timer));
  }

  async consume(queue: string, handler: Handler): Promise<void> {
    this.handlers.set(queue, handler);
    if (this.channel) await this.subscribe(this.channel, queue, handler);
  }

  isUp(): boolean {
    return this.channel !== undefined && !this.blocked;
  }

  async close(): Promise<void> {
    await Promise.race([this.connection?.close(), sleep(CLOSE_WITHIN_MS, undefined, { ref: false })]);
  }
}
