/** Something that the engine needs from the world. Only its result is stored, so the request may hold compiled parts. */
export interface Effect {
  kind: string;
  /** What it is aimed at. A turn that is run again must ask for the same kinds and targets in the same order. */
  target: string;
  request: unknown;
}

/** Engine code that may wait for effects. */
export type Steps<Result = void> = Generator<Effect, Result, unknown>;

/** Steps that are over before they start. They can be shared, where even an idle generator costs half a kilobyte. */
function over<Result>(value: Result): Steps<Result> {
  const end = { done: true as const, value };
  const steps = { next: () => end, [Symbol.iterator]: () => steps };
  return steps as Steps<Result>;
}

/** What a stage gives when the agent does not use it, as most agents do not use most stages. */
export const SKIPPED = over(undefined);
/** The same for a stage that says whether it has ended the turn. */
export const PASSED = over(false);

export interface EffectKind<Request, Result> {
  readonly kind: string;
  perform(target: string, request: Request): Steps<Result>;
}

/** `Result` must survive JSON. */
export function effectKind<Request, Result>(kind: string): EffectKind<Request, Result> {
  return {
    kind,
    *perform(target, request) {
      return (yield { kind, target, request }) as Result;
    },
  };
}
