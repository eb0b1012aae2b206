import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import { MINUTE, SECOND } from '@handback/contracts';
import type { Callback } from './desk';

const REPLAY_WINDOW_MS = 5 * MINUTE;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** In constant time. Digests are compared, so that not even the length shows. */
export const isSame = (given: unknown, expected: string): boolean =>
  typeof given === 'string' && timingSafeEqual(digest(given), digest(expected));

/** A hex HMAC-SHA256 over the time and the raw body. */
export interface Scheme {
  timeHeader: string;
  signatureHeader: string;
  label: string;
  lead(time: string): string;
}

export function isSigned(scheme: Scheme, secret: string, { headers, raw, now }: Callback): boolean {
  const time = String(headers[scheme.timeHeader]);
  const hmac = createHmac('sha256', secret).update(scheme.lead(time)).update(raw).digest('hex');
  return (
    isSame(headers[scheme.signatureHeader], `${scheme.label}=${hmac}`) &&
    Math.abs(now - Number(time) * SECOND) <= REPLAY_WINDOW_MS
  );
}
