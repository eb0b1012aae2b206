import type { Report } from '../diagnostic';
import { Keys } from '../source/keys';
import { itemsOf, readBoolean, readChoice, readNumber, readText } from '../source/scalars';

/** How a sensitive value is shown wherever it is not needed whole. */
export type Masking =
  | { display: 'redact' }
  | { display: 'replace'; label: string }
  | { display: 'mask'; showFirst: number; showLast: number; char: string };

export const REDACT: Masking = { display: 'redact' };

/** Anything unreadable here falls back to showing less, never more. */
export function readMasking(
  keys: Keys,
  report: Report,
  name: string,
  sensitiveByType = false,
): Masking | undefined {
  const flag = keys.node('sensitive');
  const display = keys.read(
    readChoice(['redact', 'mask', 'replace'], 'INVALID_SENSITIVE_DISPLAY'),
    'sensitive_display',
  );
  const label = (keys.read(readText, 'pii_type') ?? name).toUpperCase();
  const config = new Keys(keys.gather(itemsOf, 'mask_config'), report, 'mask_config');
  const showFirst = Math.max(0, config.read(readNumber, 'showFirst') ?? 0);
  const showLast = Math.max(0, config.read(readNumber, 'showLast') ?? 4);
  const char = config.read(readText, 'char') || '*';
  config.done();

  const sensitive = flag ? readBoolean(flag, report) !== false : display !== undefined;
  if (!sensitive && !sensitiveByType) return undefined;
  if (display === 'mask') return { display, showFirst, showLast, char };
  return display === 'replace' ? { display, label } : REDACT;
}
