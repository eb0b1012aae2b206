import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster, type Command } from 'ioredis';

const CHECK_EVERY_MS = 250;

/** A Redis Cluster client that fails at once while the cluster is down, and never sends a command that may have run again. */
export class ShardedRedis extends Cluster {
  /** False from the loss of a node until every primary answers again. */
  isWhole = true;

  constructor(...[seeds, options]: ConstructorParameters<typeof Cluster<'legacy'>>) {
    super(seeds, { ...options, retryDelayOnFailover: 0, retryDelayOnClusterDown: 0, maxRedirections: 64 });
    this.on('-node', () => void this.awaitWhole());
  }

  // Turning the offline queue off would also refuse commands while a healthy node's connection opens.
  override sendCommand(...args: Parameters<Cluster['sendCommand']>): unknown {
    const command: Command = args[0];
    if (this.status === 'ready' || command.name === 'cluster') return super.sendCommand(...args);
    command.reject(new Error('The Redis Cluster cannot be reached.'));
    return command.promise;
  }

  override handleError(...[error, ttl, handlers]: Parameters<Cluster['handleError']>): void {
    if (/^(CLUSTERDOWN|Connection is closed)/.test(error.message)) void this.awaitWhole();
    // A script works on a whole shard. While its slot is moving, neither node has all of the keys, so it waits.
    super.handleError(error.message.startsWith('ASK ') ? new Error('TRYAGAIN') : error, ttl, handlers);
  }

  private async primariesAnswer(): Promise<boolean> {
    await new Promise((done) => this.refreshSlotsCache(done));
    const states = await Promise.all(
      this.nodes('master').map((node) => node.cluster('INFO').catch(() => '')),
    );
    return states.every((state) => state.includes('cluster_state:ok'));
  }

  private async awaitWhole(): Promise<void> {
    if (!this.isWhole) return;
    this.isWhole = false;
    while (this.status === 'ready' && !(await this.primariesAnswer())) await sleep(CHECK_EVERY_MS);
    this.isWhole = true;
  }
}
