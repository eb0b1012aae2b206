import { scrub, scrubCredentials, threadsOf, type Input, type Session } from '@handback/engine';
import type { Values } from '@handback/language';
import type { Ground } from '@handback/runner';
import type { TurnRecord } from './stored';

/** What led to a turn, beyond what its transcript shows. An export replays it. */
export interface Cause {
  /** Absent for a customer's message. */
  input?: Exclude<Input, { type: 'message' }>;
  metadata?: Values;
  /** Those that the session was opened with. */
  variables?: Values;
}

/** The masked values of the variables that a new session was given. */
export function givenVariables(session: Session, given: object): Values {
  const values = Object.entries(threadsOf(session)[0]?.values ?? {});
  return Object.fromEntries(values.filter(([name]) => Object.hasOwn(given, name))) as Values;
}

/** An ordinary message has nothing to add, and so costs nothing. */
export function sealCause(
  { vault }: Ground,
  session: Session,
  input: Input,
  variables?: Values,
): string | undefined {
  if (input.type === 'message' && !input.metadata && !variables) return undefined;
  const cause: Cause =
    input.type === 'message' ? { metadata: input.metadata, variables } : { input, variables };
  return vault.seal(scrub(session, scrubCredentials(cause as Values)));
}

export const causeOf = ({ vault }: Ground, { cause }: TurnRecord): Cause =>
  cause ? vault.open<Cause>(cause) : {};
