import type { Acceptance, Adapters, Offer, Operation, Packed, Run } from '@handback/store';
import type { Vault } from './vault';

/** Of a message or a `reason`, a server logs only the first line. What another system said belongs after it. */
export interface Log {
  debug?(fields: object, message: string): void;
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

/** What every run needs of its process. */
export interface Ground extends Adapters {
  vault: Vault;
  now(): number;
  log: Log;
}

/** The bus queue on which a kind of run is called. */
export const dueQueue = (kind: string): string => `${kind}.due`;

/** An input with the time of its acceptance, which is "now" for its turn however often that is run. As text it is sealed. */
class Stamped implements Packed {
  readonly at: number;
  readonly json: string;

  constructor(
    private readonly ground: Ground,
    input: unknown,
  ) {
    this.at = ground.now();
    this.json = JSON.stringify(input) ?? '';
  }

  toString(): string {
    return `${this.at} ${this.json && this.ground.vault.sealJson(this.json)}`;
  }
}

export const packInput = (ground: Ground, input?: unknown): string => new Stamped(ground, input).toString();

export function unpackInput<Input>({ vault }: Ground, packed: Packed): { at: number; input?: Input } {
  if (packed instanceof Stamped)
    return { at: packed.at, input: packed.json ? JSON.parse(packed.json) : undefined };
  const text = packed.toString();
  const sealed = text.slice(text.indexOf(' ') + 1);
  return { at: Number.parseInt(text), input: sealed ? vault.open<Input>(sealed) : undefined };
}

/** Accepts an input from outside, and calls the run's service to it. */
export function deliver(
  ground: Ground,
  run: Run,
  input: unknown,
  { create, maxDepth, once }: Omit<Offer, 'input' | 'now' | 'call'>,
): Promise<Acceptance> {
  return ground.store.accept(run, {
    input: new Stamped(ground, input),
    now: ground.now(),
    call: () => ground.bus.call(dueQueue(run.kind), run.id),
    create,
    maxDepth,
    once,
  });
}

/** Sends an input to another run of the same shard, as part of a commit. */
export const send = (ground: Ground, { kind, id }: Run, input: unknown): Operation => [
  'send',
  kind,
  id,
  packInput(ground, input),
];

/** Calls the services of the runs that committed operations gave work to. */
export function callReceivers({ bus }: Ground, operations: Operation[]): void {
  for (const operation of operations)
    if (operation[0] === 'send' || operation[0] === 'fill') bus.call(dueQueue(operation[1]), operation[2]);
}
