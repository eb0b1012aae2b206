import { EventEmitter } from 'node:events';
import type { Environment } from '@handback/contracts';
import { Runner, Vault, type Ground, type Log, type RunKind } from '@handback/runner';
import type { Adapters, Bus, Store, Timers } from '@handback/store';
import { BackEnds } from '@handback/tools';
import { Keys } from './access/keys';
import type { Performer } from './effects/perform';
import { PERFORMERS } from './effects/performers';
import type { News } from './news';
import { Projects } from './projects';
import { Archive } from './sessions/archive';
import { Sessions } from './sessions/sessions';
import { Inbox } from './tasks/inbox';

export interface RuntimeOptions {
  adapters: Adapters;
  environment: Environment & { HANDBACK_SECRET: string };
  log: Log;
  now?: () => number;
  /** These replace the usual performers of their kinds. */
  performers?: Performer[];
}

/** Everything that a process needs to run sessions or to talk to them, whichever services it hosts. */
export class Runtime implements Ground {
  readonly store: Store;
  readonly bus: Bus;
  readonly timers: Timers;
  readonly vault: Vault;
  readonly log: Log;
  readonly now: () => number;
  readonly environment: Environment;
  readonly performers: ReadonlyMap<string, Performer>;
  readonly projects: Projects;
  readonly keys: Keys;
  readonly sessions: Sessions;
  readonly archive: Archive;
  readonly inbox = new Inbox(this);
  readonly backEnds = new BackEnds();
  readonly news = new EventEmitter<News>();
  readonly runners: Pick<Runner<unknown, unknown>, 'sweep' | 'load' | 'stop'>[] = [];

  constructor({ adapters, environment, log, now = Date.now, performers = [] }: RuntimeOptions) {
    ({ store: this.store, bus: this.bus, timers: this.timers } = adapters);
    this.vault = new Vault(environment.HANDBACK_SECRET);
    this.log = log;
    this.now = now;
    this.environment = environment;
    this.performers = new Map([...PERFORMERS, ...performers].map((each) => [each.kind, each]));
    this.projects = new Projects(this);
    this.keys = new Keys(this, environment);
    this.sessions = new Sessions(this, this.projects, environment.HANDBACK_MAX_TURNS);
    this.archive = new Archive(this);
  }

  /** Starts to run one kind of run in this process. */
  drive<State, Input>(kind: RunKind<State, Input>): Runner<State, Input> {
    const runner = new Runner(this, kind, this.environment.HANDBACK_MAX_TURNS);
    runner.start();
    this.runners.push(runner);
    return runner;
  }

  /** Finishes the inputs in hand, then closes the connections. */
  async close(): Promise<void> {
    await Promise.all(this.runners.map((runner) => runner.stop()));
    this.sessions.close();
    await Promise.all([this.bus.close(), this.timers.close(), this.backEnds.close()]);
    await this.store.close();
  }
}
