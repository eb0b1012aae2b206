import type { Operation, Run, Store } from '@handback/store';

const INDEX = 'set-aside';

/** It names the input, and holds nothing of it. */
export interface SetAside extends Run {
  seq: number;
  at: number;
  reason: string;
}

/** Entries are kept with the run that the others of its shard belong to, such as their session. */
const ownerOf = (runId: string): string => runId.split('/', 1)[0] as string;
const logOf = (owner: string): string => `${INDEX}:${owner}`;

export const noteSetAside = (entry: SetAside): Operation[] => [
  ['append', logOf(ownerOf(entry.id)), JSON.stringify(entry), '', ''],
  ['score', INDEX, ownerOf(entry.id), entry.at],
];

/** For a run that is being erased. */
export const forgetSetAside = (runId: string): Operation[] =>
  runId === ownerOf(runId)
    ? [
        ['delete', logOf(runId)],
        ['unscore', INDEX, runId],
      ]
    : [];

/** Newest first. */
export async function listSetAside(store: Store, limit: number): Promise<SetAside[]> {
  const owners = await store.page([INDEX], { offset: 0, limit, descending: true });
  const logs = await Promise.all(owners.map(({ member }) => store.log(member, logOf(member), 0)));
  const entries = logs.flat().map((entry) => JSON.parse(entry) as SetAside);
  return entries.sort((a, b) => b.at - a.at).slice(0, limit);
}
