import { connect, readEnvironment } from '../connect';
import { loadProjects } from '../folder';
import { terminalLog } from '../logs';

export async function deploy(dirs: string[], { data }: { data: string }): Promise<void> {
  const projects = loadProjects(dirs);
  const environment = readEnvironment();
  const runtime = await connect(environment, data, terminalLog);
  const where = environment.REDIS_URL ? `the cluster "${environment.HANDBACK_NAMESPACE}"` : data;
  try {
    for (const { id, sources } of projects) {
      const { version } = await runtime.projects.publish(id, sources);
      console.log(`${id} is at version ${version} in ${where}.`);
    }
  } finally {
    await runtime.close();
  }
}
