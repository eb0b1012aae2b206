import { BINARY } from './operators';
import { isMap, memberOf, type Scope, type Value } from './values';

export type BuiltIn = (args: (Value | undefined)[], scope: Scope) => Value | undefined;

const size: BuiltIn = ([value]) =>
  isMap(value) ? Object.keys(value).length : (memberOf(value, 'length') ?? 0);

const FUNCTIONS = new Map<string, BuiltIn>([
  ['has', ([value]) => value != null],
  ['size', size],
  ['double', ([value]) => BINARY['*'](value, 1)],
  ['NOW', (_, scope) => new Date(scope.now()).toISOString()],
]);

const METHODS = new Map<string, BuiltIn>([
  ['size', size],
  ...(['contains', 'matches', 'startsWith', 'endsWith'] as const).map((name): [string, BuiltIn] => [
    name,
    ([text, part]) => BINARY[name](text, part),
  ]),
]);

export const builtIn = (name: string, method: boolean): BuiltIn | undefined =>
  (method ? METHODS : FUNCTIONS).get(name);
