import type { EffectKind, Host, Session, Steps } from '@handback/engine';
import type { Program } from '@handback/language';
import type { Step, Work } from '@handback/runner';
import type { Runtime } from '../runtime';

/** The turn on whose behalf an effect is performed. */
export interface TurnContext {
  runtime: Runtime;
  work: Work<unknown, unknown>;
  program: Program;
  version: string;
  /** Within a delegate: when it is cancelled. */
  deadline?: number;
  /** As the turn has changed it so far. */
  session: Session;
}

/** Carries out one kind of effect, through exactly one of its step's three ways. */
export interface Performer {
  kind: string;
  perform(request: unknown, step: Step, context: TurnContext): Promise<unknown>;
}

export const performer = <Request, Result>(
  { kind }: EffectKind<Request, Result>,
  perform: (request: Request, step: Step, context: TurnContext) => Promise<Result>,
): Performer => ({ kind, perform });

/** Runs engine code to its end, giving it the result of each effect that it asks for. */
export async function perform<Result>(steps: Steps<Result>, context: TurnContext): Promise<Result> {
  let next = steps.next();
  while (!next.done) {
    const { kind, target, request } = next.value;
    const chosen = context.runtime.performers.get(kind);
    if (!chosen) throw new Error(`Nothing performs the effect "${kind}".`);
    next = steps.next(await chosen.perform(request, context.work.journal.step(kind, target), context));
  }
  return next.value;
}

/** Chance comes from the secret, so that it is the same on every run of a turn and cannot be guessed. */
export function hostOf({ vault }: Runtime, { runId, seq, at }: Work<unknown, unknown>): Host {
  let draws = 0;
  return { now: at, random: () => vault.sign('random', runId, seq, draws++).readUIntBE(0, 6) / 2 ** 48 };
}
