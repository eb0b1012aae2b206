import { timingSafeEqual } from 'node:crypto';
import type { Vault } from '@handback/runner';
import { refOf, runIdOf, type SessionRef } from '../sessions/stored';

export const SESSION_TOKEN_PREFIX = 'hbs_';

/** A token names one session, and is worth nothing once that is erased. */
export function sessionToken(vault: Vault, ref: SessionRef): string {
  const runId = runIdOf(ref);
  return `${SESSION_TOKEN_PREFIX}${Buffer.from(runId).toString('base64url')}.${vault.sign('session token', runId).toString('base64url')}`;
}

export function sessionOfToken(vault: Vault, token: string): SessionRef | undefined {
  const ref = refOf(
    Buffer.from(token.slice(SESSION_TOKEN_PREFIX.length).split('.', 1)[0] ?? '', 'base64url').toString(),
  );
  const [given, expected] = [Buffer.from(token), Buffer.from(sessionToken(vault, ref))];
  return given.length === expected.length && timingSafeEqual(given, expected) ? ref : undefined;
}
