import { derived, isWithin, storedPath, valueAt, type Program } from '@handback/language';
import { effectKind, SKIPPED, type Steps } from '../effect';
import { activeFrame } from '../session';
import type { Turn } from '../turn';
import { changesAt, withoutExpired, withWrite, type Facts, type FactWrite } from './facts';
import { keepSecret } from './masking';

/** Whose memory it is. It outlasts the session, and is kept in the store. */
export type Owner = 'user' | 'project';

export const loadMemoryEffect = effectKind<Owner, Facts>('memory_load');
/** Gives false when the owner's memory is full, and nothing was written. */
export const saveMemoryEffect = effectKind<{ owner: Owner; writes: FactWrite[] }, boolean>('memory_save');

/** What a turn has done to stored memory. It works on a copy in `session.memory`. */
export interface Ledger {
  /** The copy as of the last write listed. */
  baseline: Facts;
  writes: FactWrite[];
}

const EMPTY: Facts = { values: {} };

/** The outermost paths that the project declares for a user or for itself. */
const declaredPaths = derived((program: Program): [path: string, owner: Owner][] => {
  const paths = new Map<string, Owner>();
  for (const { memory } of program.agents.values())
    for (const { name, scope } of memory.persistent)
      if (scope !== 'execution_tree') paths.set(storedPath(name.text), scope);
  return [...paths].filter(
    ([path]) => ![...paths.keys()].some((outer) => outer !== path && isWithin(path, outer)),
  );
});

/** With nobody vouched for, a user's values stay in the session. */
const storedPaths = ({ program, session }: Turn): [path: string, owner: Owner][] =>
  declaredPaths(program).filter(([, owner]) => owner === 'project' || session.caller?.['userId']);

const within = <Mark>(marks: Record<string, Mark> | undefined, path: string): [string, Mark][] =>
  Object.entries(marks ?? {}).filter(([other]) => isWithin(other, path));

function copyPath(from: Facts, into: Facts, path: string): Facts {
  const facts = withWrite(into, { path, value: valueAt(from.values, path.split('.')) });
  for (const [at, masking] of within(from.masks, path)) (facts.masks ??= {})[at] = masking;
  for (const [at, time] of within(from.expiries, path)) (facts.expiries ??= {})[at] = time;
  return facts;
}

/** Brings the stored values in at the start of a turn. A project that declares none reads nothing. */
export function loadMemory(turn: Turn): Steps {
  const { session, now } = turn;
  if (session.memory?.expiries) session.memory = withoutExpired(session.memory, now);
  return declaredPaths(turn.program).length ? load(turn) : SKIPPED;
}

function* load(turn: Turn): Steps {
  const { session, now } = turn;
  const paths = storedPaths(turn);
  let memory = session.memory ?? EMPTY;
  for (const owner of new Set(paths.map(([, each]) => each))) {
    const facts = withoutExpired(yield* loadMemoryEffect.perform(owner, owner), now);
    for (const [path, each] of paths) if (each === owner) memory = copyPath(facts, memory, path);
  }
  if (!paths.length) return;
  for (const [path, masking] of Object.entries(memory.masks ?? {}))
    keepSecret(session, valueAt(memory.values, path.split('.')), masking);
  session.memory = memory;
  openLedger(turn);
}

export function openLedger(turn: Turn): void {
  if (storedPaths(turn).length) turn.ledger = { baseline: { ...(turn.session.memory ?? EMPTY) }, writes: [] };
}

/** Every write to stored memory that the turn has made so far. */
export function writesOf(turn: Turn): FactWrite[] {
  const { ledger, session } = turn;
  if (!ledger) return [];
  const changes = storedPaths(turn).flatMap(([path]) =>
    changesAt(path, ledger.baseline, session.memory ?? EMPTY),
  );
  return [...ledger.writes, ...changes];
}

/** Takes on memory as `writes` have left it. The store repeats them on its own value, so that two sessions which append both count. */
export function adoptMemory(turn: Turn, memory: Facts, writes: FactWrite[]): void {
  turn.ledger &&= { baseline: { ...memory }, writes: [...writesOf(turn), ...writes] };
  turn.session.memory = memory;
}

export const writeFact = (turn: Turn, write: FactWrite): void =>
  adoptMemory(turn, withWrite(turn.session.memory ?? EMPTY, write), [write]);

/** Drops what lasts for the session alone. */
export function forgetSessionMemory(turn: Turn): void {
  const memory = turn.session.memory ?? EMPTY;
  const kept = storedPaths(turn).reduce((facts, [path]) => copyPath(memory, facts, path), EMPTY);
  turn.session.memory = kept === EMPTY ? undefined : kept;
}

/** Stores the turn's writes, and takes the copy out of the session again. */
export const saveMemory = (turn: Turn): Steps => (turn.ledger ? save(turn) : SKIPPED);

function* save(turn: Turn): Steps {
  const { session } = turn;
  const all = writesOf(turn);
  const paths = storedPaths(turn);
  for (const owner of ['user', 'project'] as const) {
    const writes = all.filter((write) =>
      paths.some(([path, each]) => each === owner && isWithin(write.path, path)),
    );
    if (!writes.length) continue;
    const saved = yield* saveMemoryEffect.perform(owner, { owner, writes });
    const fields = [...new Set(writes.map(({ path }) => path))];
    turn.trace(activeFrame(session), saved ? 'memory_saved' : 'memory_error', {
      scope: owner,
      fields,
      ...(!saved && { reason: 'memory_full' }),
    });
  }
  session.memory = paths.reduce((facts, [path]) => withWrite(facts, { path }), session.memory ?? EMPTY);
}
