import { didYouMean } from '@handback/language';
import { loadProject } from '../folder';
import { UsageError } from '../usage-error';

export async function verifyDesk(dir: string, name: string): Promise<void> {
  const { id, program } = loadProject(dir);
  const connections = new Map(Object.entries(program.settings.connections));
  const connection = connections.get(name);
  if (!connections.size || connection?.type === 'builtin')
    return console.log(`${name} is served by the built-in desk, which needs no set-up.`);
  if (!connection)
    throw new UsageError(
      `handback.yaml has no connection named "${name}". ${didYouMean(name, connections.keys()) ?? `Choose from: ${[...connections.keys()].join(', ')}.`}`,
    );

  const { callbackPath, problemsOf } = await import('@handback/desk-connector');
  const path = callbackPath(id, name);
  const problems = await problemsOf(connection, path);
  if (problems.length)
    throw new UsageError([`${name} (${connection.type}) is not ready:`, ...problems].join('\n  - '));
  console.log(
    `${name} (${connection.type}) is ready. Its callbacks must reach desk-connector at POST ${path}`,
  );
}
