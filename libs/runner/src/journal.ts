import type { Operation, Run } from '@handback/store';
import type { Ground } from './mailboxes';

/** Where the result that a turn waits for must be put. */
export interface Slot {
  run: Run;
  seq: number;
  step: number;
}

export interface Wait<T> {
  /** The latest time for the result, worked out when the wait begins. */
  deadline(): number;
  start(slot: Slot, deadline: number): Operation[];
  timedOut(): T;
  /** Committed together with the timeout. */
  cancel: Operation[];
}

/** The turn has released its process. It is run again when its slot is filled or `wakeAt` comes. */
export class Parked extends Error {
  constructor(
    readonly wakeAt: number,
    readonly operations: Operation[],
    readonly jobId?: string,
  ) {
    super('parked');
  }
}

/** The turn, run again, asked for something else than it did before. */
export class JournalMismatch extends Error {}

type Started = [kind: string, target: string, deadline?: number];

/** The first result to reach a slot wins. */
export const fill = ({ vault }: Ground, { run, seq, step }: Slot, result: unknown): Operation => [
  'fill',
  run.kind,
  run.id,
  seq,
  `r${step}`,
  vault.seal(result),
];

/** One effect of a turn. It is carried out in exactly one of three ways. */
export interface Step {
  /** The same whenever the turn is run again, so it serves as an idempotency key. */
  id: string;
  /** For what changes nothing outside. It may be repeated after a crash, until a later write or wait has stored its result. */
  read<T>(perform: () => T | Promise<T>): Promise<T>;
  /** `cutOff` is called instead when an earlier attempt started and left no result. It may call `perform` again, where that is safe. */
  write<T>(perform: () => Promise<T>, cutOff: () => T | Promise<T>): Promise<T>;
  /** For a result that another run delivers. */
  wait<T>(wait: Wait<T>): Promise<T>;
}

/** The effects of one input so far. Slot `s<n>` says that step n started, and `r<n>` holds its result. */
export class Journal {
  private steps = 0;
  /** As JSON, since the engine may change a result after it is recorded. */
  private unsaved: [slot: string, json: string][] = [];

  constructor(
    private readonly ground: Ground,
    private readonly run: Run,
    private readonly seq: number,
    private readonly saved: Record<string, string>,
    /** Stores the unsaved entries under the lease, or throws. */
    private readonly save: () => Promise<void>,
  ) {}

  takeUnsaved(): Record<string, string> {
    return Object.fromEntries(
      this.unsaved.splice(0).map(([slot, json]) => [slot, this.ground.vault.seal(JSON.parse(json))]),
    );
  }

  private record<T>(slot: string, value: T): T {
    this.unsaved.push([slot, JSON.stringify(value ?? null)]);
    return value;
  }

  step(kind: string, target: string): Step {
    const { ground, run, seq, saved } = this;
    const step = this.steps++;
    const [startedSlot, resultSlot] = [`s${step}`, `r${step}`];
    const id = `${run.id}/${seq}.${step}`;
    const [sealedStart, sealedResult] = [saved[startedSlot], saved[resultSlot]];
    const started = sealedStart === undefined ? undefined : ground.vault.open<Started>(sealedStart);
    if (started && (started[0] !== kind || started[1] !== target)) {
      throw new JournalMismatch(
        `Step ${step} was ${started[0]} ${started[1]}, and is now ${kind} ${target}.`,
      );
    }
    if (sealedResult !== undefined) {
      const finished = async <T>(): Promise<T> => ground.vault.open<T>(sealedResult);
      return { id, read: finished, write: finished, wait: finished };
    }
    return {
      id,
      read: async (perform) => {
        const result = await perform();
        this.record(startedSlot, [kind, target]);
        return this.record(resultSlot, result);
      },
      write: async (perform, cutOff) => {
        if (!started) {
          this.record(startedSlot, [kind, target]);
          await this.save();
        }
        const result = this.record(resultSlot, await (started ? cutOff() : perform()));
        await this.save();
        return result;
      },
      wait: async (wait) => {
        const slot = { run, seq, step };
        const deadline = started?.[2] ?? wait.deadline();
        if (!started) {
          this.record(startedSlot, [kind, target, deadline]);
          throw new Parked(deadline, wait.start(slot, deadline), id);
        }
        // The timeout goes through the slot too, so that it and a late result cannot both count.
        throw new Parked(
          deadline,
          ground.now() < deadline ? [] : [fill(ground, slot, wait.timedOut()), ...wait.cancel],
        );
      },
    };
  }
}
