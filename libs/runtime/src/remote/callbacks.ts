import { timingSafeEqual } from 'node:crypto';
import type { Vault } from '@handback/runner';
import { runIdOf, type SessionRef } from '../sessions/stored';

export const REMOTE_CALLBACKS = 'a2a/callbacks';

const tokenOf = (vault: Vault, ref: SessionRef, ticket: string): string =>
  vault.sign('remote callback', runIdOf(ref), ticket).toString('base64url');

/** Where a remote agent reports on one handoff, with a token that is good for that handoff alone. */
export const callbackOf = (
  vault: Vault,
  publicUrl: string,
  ref: SessionRef,
  ticket: string,
): { id: string; url: string; token: string } => ({
  id: ticket,
  url: [
    publicUrl.replace(/\/+$/, ''),
    REMOTE_CALLBACKS,
    ...[ref.projectId, ref.sessionId, ticket].map(encodeURIComponent),
  ].join('/'),
  token: tokenOf(vault, ref, ticket),
});

export function isCallbackToken(vault: Vault, ref: SessionRef, ticket: string, token: string): boolean {
  const [given, expected] = [Buffer.from(token), Buffer.from(tokenOf(vault, ref, ticket))];
  return given.length === expected.length && timingSafeEqual(given, expected);
}
