import { ProjectId } from '@handback/contracts';
import { didYouMean } from '@handback/language';
import { rollbackTarget, type Deploy, type Runtime } from '@handback/runtime';
import { withRuntime } from '../connect';
import { loadProjects } from '../folder';
import { UsageError } from '../usage-error';

interface Options {
  data: string;
}

const whereOf = ({ environment }: Runtime, data: string): string =>
  environment.REDIS_URL ? `the cluster "${environment.HANDBACK_NAMESPACE}"` : data;

async function historyOf(runtime: Runtime, id: string, data: string): Promise<Deploy[]> {
  const history = ProjectId.safeParse(id).success ? await runtime.projects.history(id) : [];
  if (history.length) return history;
  const ids = await runtime.projects.ids();
  const hint = didYouMean(id, ids) ?? `It has: ${ids.join(', ') || 'none'}.`;
  throw new UsageError(`There is no project "${id}" in ${whereOf(runtime, data)}. ${hint}`);
}

export async function deploy(dirs: string[], { data }: Options): Promise<void> {
  const projects = loadProjects(dirs);
  await withRuntime(data, async (runtime) => {
    for (const { id, sources } of projects) {
      const { version } = await runtime.projects.publish(id, sources);
      console.log(`${id} is at version ${version} in ${whereOf(runtime, data)}.`);
    }
  });
}

export async function versions(id: string, { data }: Options): Promise<void> {
  const history = await withRuntime(data, (runtime) => historyOf(runtime, id, data));
  for (const [place, { version, at, kind }] of history.toReversed().entries())
    console.log([version, new Date(at).toISOString(), kind, ...(place ? [] : ['current'])].join('\t'));
}

export function rollback(id: string, named: string | undefined, { data }: Options): Promise<void> {
  return withRuntime(data, async (runtime) => {
    const history = await historyOf(runtime, id, data);
    const version = named ?? rollbackTarget(history);
    if (!version) throw new UsageError(`${id} has no earlier version. See "handback versions ${id}".`);
    if (!history.some((each) => each.version === version))
      throw new UsageError(`${id} has no version ${version}. See "handback versions ${id}".`);
    await runtime.projects.rollBack(id, version);
    console.log(`${id} is back at version ${version} in ${whereOf(runtime, data)}.`);
  });
}
