import type { Agent } from './agent';
import type { Name, Range } from './diagnostic';
import { derived, fieldsOf } from './variables';

/** Every path that an agent's expressions and templates read, and every name that it writes out, but for its fields' own. */
export const referencesIn = derived((agent: Agent): Name[] => {
  const found: Name[] = [];
  const seen = new Set<unknown>(fieldsOf(agent).map(({ name }) => name));
  // A walk over the whole agent, so that a new section needs no entry here.
  const visit = (part: unknown): void => {
    if (typeof part !== 'object' || part === null || seen.has(part)) return;
    seen.add(part);
    const { reads, text, range } = part as { reads?: string[]; text?: unknown; range?: Range };
    if (range && Array.isArray(reads)) found.push(...reads.map((path) => ({ text: path, range })));
    else if (range && typeof text === 'string') found.push({ text, range });
    else for (const inner of part instanceof Map ? part.values() : Object.values(part)) visit(inner);
  };
  visit(agent);
  return found;
});
