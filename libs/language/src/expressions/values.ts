/** What a conversation can hold. `undefined` is "missing", and is never stored. */
export type Value = string | number | boolean | null | Value[] | Values;
export interface Values {
  [name: string]: Value;
}

/** What an expression sees. The host supplies time and chance, so that a replay gives the same result. */
export interface Scope {
  read(path: readonly string[]): Value | undefined;
  now(): number;
  random(): number;
}

/** An expression that has no value, such as a division by zero. It makes a condition false. */
export class EvaluationError extends Error {}

export const isMap = (value: unknown): value is Values =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Unset, or the empty string. `0`, `false` and `[]` are answers. */
export const isEmpty = (value: unknown): value is undefined | null | '' => value == null || value === '';

export function isTruthy(value: Value | undefined): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length > 0;
  return Boolean(value) && value !== 'false';
}

/** Own properties only, so that no path reaches a prototype. */
export function memberOf(value: Value | undefined, key: string | number): Value | undefined {
  if (key === 'length' && (typeof value === 'string' || Array.isArray(value))) return value.length;
  return typeof value === 'object' && value !== null && Object.hasOwn(value, key)
    ? (value as Values)[key]
    : undefined;
}

export function valueAt(root: Value | undefined, path: readonly string[], from = 0): Value | undefined {
  let value = root;
  for (let at = from; at < path.length && value !== undefined; at++) value = memberOf(value, path[at] ?? '');
  return value;
}

/** A number, or text that spells one. */
export function numberOf(value: Value | undefined): number | undefined {
  if (typeof value === 'number') return value;
  const isSpelt = typeof value === 'string' && /^\s*[-+]?(\d+(\.\d*)?|\.\d+)\s*$/.test(value);
  return isSpelt && Number.isFinite(Number(value)) ? Number(value) : undefined;
}

export function textOf(value: Value | undefined): string {
  if (value == null) return '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

export function areEqual(a: Value | undefined, b: Value | undefined): boolean {
  if (a == null || b == null) return a == null && b == null;
  if (typeof a === 'number' || typeof b === 'number') return numberOf(a) === numberOf(b);
  if (typeof a !== 'object' || typeof b !== 'object') return a === b;
  const keys = Object.keys(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => areEqual(memberOf(a, key), memberOf(b, key)))
  );
}
