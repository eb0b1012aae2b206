import type { Agent } from './agent';
import type { Name, Range } from './diagnostic';
import type { Ast } from './expressions/ast';
import { derived, fieldsOf } from './variables';

/** An expression or a template. */
export interface Reading {
  source: string;
  range: Range;
  reads: string[];
  /** Absent on a template. */
  ast?: Ast;
}

/** Walks everything under `root`, so that a new section needs no entry here. */
function partsOf(root: unknown): { readings: Reading[]; names: Name[] } {
  const [readings, names] = [new Set<Reading>(), new Set<Name>()];
  const visit = (part: unknown): void => {
    if (typeof part !== 'object' || part === null) return;
    if ('range' in part && 'reads' in part) readings.add(part as Reading);
    else if ('range' in part && 'text' in part && typeof part.text === 'string') names.add(part as Name);
    else for (const inner of part instanceof Map ? part.values() : Object.values(part)) visit(inner);
  };
  visit(root);
  return { readings: [...readings], names: [...names] };
}

const partsIn = derived<object, ReturnType<typeof partsOf>>(partsOf);

/** The expressions and templates in any part of an agent. */
export const readingsIn = (part: object): Reading[] => partsIn(part).readings;

export const pathsRead = ({ reads, range }: Reading): Name[] => reads.map((text) => ({ text, range }));

/** Every path that an agent's expressions and templates read, and every name that it writes out, but for its fields' own. */
export const referencesIn = derived((agent: Agent): Name[] => {
  const own = new Set(fieldsOf(agent).map(({ name }) => name));
  const { readings, names } = partsIn(agent);
  return [...readings.flatMap(pathsRead), ...names.filter((name) => !own.has(name))];
});
