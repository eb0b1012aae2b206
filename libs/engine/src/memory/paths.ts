import { isMap, memberOf, type Value, type Values } from '@handback/language';

/** A copy with one member set, or removed by `undefined`. Values are shared between agents, so none is changed in place. */
export function withValueAt(values: Values, path: readonly string[], value: Value | undefined): Values {
  const [key, rest] = [path[0] ?? '', path.slice(1)];
  const member = memberOf(values, key);
  if (rest.length && value === undefined && !isMap(member)) return values;
  const next = rest.length ? withValueAt(isMap(member) ? member : {}, rest, value) : value;
  if (next !== undefined) return { ...values, [key]: next };
  const { [key]: removed, ...others } = values;
  return others;
}
