import type { Agent } from '../agent';
import { didYouMean, type Report } from '../diagnostic';
import { rootOf } from '../names';
import type { Program } from '../program';
import type { Grant } from '../sections/access';
import type { PersistentVariable } from '../sections/memory';
import { declaredIn, derived, persistentAt, storedPath } from '../variables';

const MAX_DEPTH = 32;

/** A dotted path, and each one above it. */
const lineOf = (path: string): string[] =>
  path.split('.', MAX_DEPTH).map((_, at, parts) => parts.slice(0, at + 1).join('.'));

/** By path, the project's first declaration of it, and the first of each scope at or below it. */
const declarationsIn = derived((program: Program) => {
  const at = new Map<string, PersistentVariable>();
  const below = new Map<string, PersistentVariable[]>();
  for (const variable of [...program.agents.values()].flatMap(({ memory }) => memory.persistent)) {
    const path = storedPath(variable.name.text);
    if (at.has(path)) continue;
    at.set(path, variable);
    for (const above of lineOf(path)) {
      const known = below.getOrInsert(above, []);
      if (!known.some(({ scope }) => scope === variable.scope)) known.push(variable);
    }
  }
  return { at, below };
});

const readonlyNames = derived(
  (program: Program): Set<string> =>
    new Set(
      [...program.agents.values()].flatMap(({ memory }) =>
        memory.session.flatMap(({ name, readonly }) => (readonly ? name.text : [])),
      ),
    ),
);

export function checkGrant(agent: Agent, { path, access }: Grant, report: Report): void {
  const declared = persistentAt(agent, path.text);
  if (!declared && !declaredIn(agent).has(rootOf(path.text)) && storedPath(path.text) === path.text) {
    report.error(
      'INVALID_HANDOFF_MEMORY_GRANT',
      path.range,
      `${agent.name.text} does not declare "${path.text}", so it cannot grant it.`,
      didYouMean(path.text, declaredIn(agent)) ?? 'Add it under MEMORY: persistent:.',
    );
  } else if (
    access === 'readwrite' &&
    (declared?.scope !== 'execution_tree' || declared.access !== 'readwrite')
  ) {
    report.error(
      'INVALID_HANDOFF_MEMORY_GRANT_ACCESS',
      path.range,
      `"${path.text}" can be granted for reading only.`,
      'Grant read, or declare it with SCOPE: execution_tree and ACCESS: readwrite.',
    );
  }
}

export function checkMemory(program: Program, agent: Agent, report: Report): void {
  for (const { name, scope } of agent.memory.persistent) {
    const path = storedPath(name.text);
    const { at, below } = declarationsIn(program);
    const other = [...lineOf(path).map((above) => at.get(above)), ...(below.get(path) ?? [])].find(
      (variable) => variable && variable.scope !== scope,
    );
    if (!other) continue;
    report.error(
      'MEMORY_SCOPE_CONFLICT',
      name.range,
      `"${name.text}" has the scope ${scope} here, and "${other.name.text}" has ${other.scope} in ${other.name.range.file}.`,
      'Give both the same SCOPE, or rename one.',
    );
  }
  for (const { name, readonly } of agent.memory.session) {
    if (readonly || !readonlyNames(program).has(name.text)) continue;
    report.warn(
      'SESSION_READONLY_DECLARATION_MISMATCH',
      name.range,
      `Another agent declares "${name.text}" READONLY, which binds this one too.`,
      'Add READONLY: true here.',
    );
  }
}
