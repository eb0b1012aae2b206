import {
  areEqual,
  isMap,
  isWithin,
  memberOf,
  valueAt,
  type Appending,
  type Masking,
  type Value,
} from '@handback/language';
import type { Variables } from '../session';
import { withValueAt } from './paths';

const MAX_ITEMS = 1000;

/** Persistent values: those of one user, of one project, or of one session. */
export interface Facts extends Variables {
  expiries?: Record<string, number>;
}

/** One change to persistent memory. It survives JSON. */
export interface FactWrite {
  path: string;
  /** Absent: the path is cleared. */
  value?: Value;
  masking?: Masking;
  expiresAt?: number;
  append?: Appending;
}

/** The marks, with those at or below `path` replaced by `mark`. */
function marked<Mark>(
  marks: Record<string, Mark> | undefined,
  path: string,
  mark?: Mark,
): Record<string, Mark> | undefined {
  const kept = Object.entries(marks ?? {}).filter(([other]) => !isWithin(other, path));
  if (mark !== undefined) kept.push([path, mark]);
  return kept.length ? Object.fromEntries(kept) : undefined;
}

function appended(list: Value | undefined, item: Value, { unique, maxSize = MAX_ITEMS }: Appending): Value[] {
  const items = Array.isArray(list) ? list : list == null ? [] : [list];
  const all = unique && items.some((other) => areEqual(other, item)) ? items : [...items, item];
  return all.slice(-Math.max(1, Math.min(maxSize, MAX_ITEMS)));
}

export function withWrite(facts: Facts, { path, value, masking, expiresAt, append }: FactWrite): Facts {
  const keys = path.split('.');
  const next = append && value !== undefined ? appended(valueAt(facts.values, keys), value, append) : value;
  return {
    values: withValueAt(facts.values, keys, next),
    masks: marked(facts.masks, path, masking ?? (append && facts.masks?.[path])),
    expiries: marked(facts.expiries, path, expiresAt),
  };
}

export const withoutExpired = (facts: Facts, now: number): Facts =>
  Object.entries(facts.expiries ?? {}).reduce(
    (left, [path, at]) => (at <= now ? withWrite(left, { path }) : left),
    facts,
  );

/** Set when the path, a part of it, or something that it is part of is sensitive. */
export const maskAt = ({ masks }: Variables, path: string): Masking | undefined =>
  masks && Object.entries(masks).find(([masked]) => isWithin(path, masked) || isWithin(masked, path))?.[1];

/** The writes that turn `before` into `after` at a path, member by member, so that they disturb nobody else's. */
export function changesAt(path: string, before: Facts, after: Facts): FactWrite[] {
  const compare = (at: string, old: Value | undefined, value: Value | undefined): FactWrite[] => {
    if (isMap(value) && (isMap(old) || old === undefined)) {
      const keys = [...new Set([...Object.keys(old ?? {}), ...Object.keys(value)])];
      if (
        keys.length &&
        !after.masks?.[at] &&
        !after.expiries?.[at] &&
        keys.every((key) => !key.includes('.'))
      )
        return keys.flatMap((key) => compare(`${at}.${key}`, memberOf(old, key), memberOf(value, key)));
    }
    const expiresAt = after.expiries?.[at];
    const isSame = JSON.stringify(old) === JSON.stringify(value) && before.expiries?.[at] === expiresAt;
    return isSame
      ? []
      : [{ path: at, value, expiresAt, masking: value === undefined ? undefined : maskAt(after, at) }];
  };
  return compare(path, valueAt(before.values, path.split('.')), valueAt(after.values, path.split('.')));
}
