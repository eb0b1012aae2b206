import type { Connection } from './connections';
import { SCRIPTS, scriptOf, type Call } from './scripts';

/** Few enough that Redis works on one script while this process prepares the next. */
const MAX_CALLS = 16;

export type Argument = string | number;

type Script = keyof typeof SCRIPTS;
type Commands = Record<
  `run_${Script}`,
  (keys: number, shards: string[], args: Argument[]) => Promise<unknown[]>
>;

interface Batch {
  script: Script;
  shards: string[];
  args: Argument[];
  callers: Omit<PromiseWithResolvers<unknown>, 'promise'>[];
}

/** Runs a tick's calls, in order, as few scripts. A Redis Cluster allows a script only one shard. */
export class ScriptCalls {
  private readonly commands: Commands;
  /** By shard in a cluster. A single server has one. */
  private waiting = new Map<string, Batch>();

  constructor(private readonly redis: Connection) {
    for (const [name, lua] of Object.entries(SCRIPTS)) redis.defineCommand(`run_${name}`, { lua });
    this.commands = redis as unknown as Commands;
  }

  run<Answer>(call: Call, shard: string, args: Argument[]): Promise<Answer> {
    const batch = this.batchFor(scriptOf(call), this.redis.isCluster ? shard : '');
    batch.shards.push(shard);
    batch.args.push(call, args.length);
    for (const argument of args) batch.args.push(argument);
    return new Promise((resolve, reject) => batch.callers.push({ resolve: resolve as () => void, reject }));
  }

  private batchFor(script: Script, group: string): Batch {
    const open = this.waiting.get(group);
    if (open?.script === script && open.callers.length < MAX_CALLS) return open;
    if (open) this.send(open);
    if (!this.waiting.size) setImmediate(() => this.flush());
    const batch: Batch = { script, shards: [], args: [], callers: [] };
    this.waiting.set(group, batch);
    return batch;
  }

  private flush(): void {
    const batches = this.waiting;
    this.waiting = new Map();
    for (const batch of batches.values()) this.send(batch);
  }

  private send({ script, shards, args, callers }: Batch): void {
    this.commands[`run_${script}`](shards.length, shards, args).then(
      // Emptied, since the command outlives them.
      (answers) =>
        answers
          .splice(0)
          .forEach((answer, at) => callers[at]?.[Error.isError(answer) ? 'reject' : 'resolve'](answer)),
      (error: unknown) => callers.forEach(({ reject }) => reject(error)),
    );
  }
}
