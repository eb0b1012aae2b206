/** Something that the engine needs from the world. Only its result is stored, so the request may hold compiled parts. */
export interface Effect {
  kind: string;
  /** What it is aimed at. A turn that is run again must ask for the same kinds and targets in the same order. */
  target: string;
  request: unknown;
}

/** Engine code that may wait for effects. */
export type Steps<Result = void> = Generator<Effect, Result, unknown>;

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
