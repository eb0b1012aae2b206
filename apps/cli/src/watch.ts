import { once } from 'node:events';
import { relative, sep } from 'node:path';
import type { Runtime } from '@handback/runtime';
import { watch } from 'chokidar';
import { loadProject, SOURCE_FOLDER, type Project } from './folder';

/** One save can be several writes and renames, and a checkout touches many files. */
const QUIET_MS = 150;

/** Makes each sound save the project's current version. Gives the way to stop. */
export async function watchProject(
  { projects }: Runtime,
  { id, dir }: Project,
): Promise<() => Promise<void>> {
  let isBroken = false;
  async function reload(): Promise<void> {
    try {
      const project = loadProject(dir);
      if (project.id !== id) throw new Error(`The id is now "${project.id}". That takes a restart.`);
      const before = await projects.current(id);
      const { version } = await projects.publish(id, project.sources);
      if (version !== before || isBroken) console.log(`Reloaded ${id}: new sessions get version ${version}.`);
      isBroken = false;
    } catch (error) {
      isBroken = true;
      console.error(`${(error as Error).message}\nNot reloaded: ${id} keeps its last good version.`);
    }
  }

  // The data folder and node_modules may lie within a project.
  const ignored = (path: string): boolean => {
    const [top = ''] = relative(dir, path).split(sep);
    return top !== '' && !SOURCE_FOLDER.test(top) && !/\.(yaml|json)$/.test(top);
  };
  let timer: NodeJS.Timeout | undefined;
  let reloading = Promise.resolve();
  const soon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => (reloading = reloading.then(reload)), QUIET_MS);
  };
  const watcher = watch(dir, { ignored, ignoreInitial: true }).on('all', soon);
  await once(watcher as never, 'ready');
  watcher.on('error', (error) => console.error(`Cannot watch ${dir}: ${(error as Error).message}`));
  return async () => {
    await watcher.close();
    clearTimeout(timer);
    await reloading;
  };
}
