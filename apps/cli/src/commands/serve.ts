import { SECOND } from '@handback/contracts';
import type { Runtime } from '@handback/runtime';
import { jsonLog, startService } from '@handback/service';
import { connect, readEnvironment } from '../connect';
import { loadProjects, type Project } from '../folder';
import { loadService, SERVICE_NAMES } from '../services';
import { UsageError } from '../usage-error';

/** Whatever is unfinished by then is taken up by another process, or after the restart. */
const DRAIN_MS = 25 * SECOND;

interface Options {
  port: number;
  host?: string;
  data: string;
  only?: string[];
  watch?: boolean;
}

/** In a cluster, a process that restarts with an old folder must not undo a deploy. */
async function publish(
  { projects, log }: Runtime,
  { id, dir, sources }: Project,
  keepCurrent: boolean,
): Promise<void> {
  const { version, current } = await projects.publish(id, sources, { keepCurrent });
  if (version !== current)
    log.warn(
      { projectId: id, version, current },
      `${dir} differs from the current version of ${id}, which stays. Run "handback deploy ${dir}" to change it.`,
    );
}

function welcome(url: string, projects: Project[], key?: string): string {
  const link = key ? `${url}/#key=${encodeURIComponent(key)}` : `${url}/ (sign in with HANDBACK_API_KEY)`;
  const body = JSON.stringify({ projectId: projects[0]?.id ?? 'PROJECT', message: 'Hello' });
  return `Handback is serving ${projects.map(({ id }) => id).join(', ')} at ${url}\n\nOpen the console:\n\n  ${link}\n\nOr call the API:\n\n  curl ${url}/api/v1/chat/agent \\\n    -H "Authorization: Bearer ${key ?? '$HANDBACK_API_KEY'}" \\\n    -H 'Content-Type: application/json' \\\n    -d '${body}'\n`;
}

export async function serve(dirs: string[], { port, host, data, only, watch }: Options): Promise<void> {
  const environment = readEnvironment();
  const isCluster = environment.REDIS_URL !== undefined;
  if (only && !isCluster)
    throw new UsageError(
      '--only needs a cluster. Set REDIS_URL and AMQP_URL, or leave it out to run every service in this process.',
    );
  if (watch && isCluster)
    throw new UsageError(
      '--watch would deploy each save to the whole cluster. Unset REDIS_URL and AMQP_URL, or use "handback deploy".',
    );
  if (!dirs.length && !isCluster)
    throw new UsageError("Name a project's folder, such as: handback serve examples");
  const projects = loadProjects(dirs);
  const services = only ?? SERVICE_NAMES;
  const modules = await Promise.all(services.map(loadService));

  const log = jsonLog(environment.HANDBACK_LOG_LEVEL, services);
  const runtime = await connect(environment, data, log);
  for (const project of projects) await publish(runtime, project, isCluster);
  const unwatch = await Promise.all(
    watch ? projects.map(async (project) => (await import('../watch')).watchProject(runtime, project)) : [],
  );
  const address = host ?? (isCluster ? '0.0.0.0' : '127.0.0.1');
  const service = await startService({ runtime, modules, host: address, port });

  const url = `http://${['0.0.0.0', '::'].includes(address) ? '127.0.0.1' : address.includes(':') ? `[${address}]` : address}:${service.port}`;
  // A key that the operator chose is theirs to keep out of logs.
  if (!isCluster)
    console.log(
      welcome(url, projects, environment.HANDBACK_API_KEY ? undefined : runtime.environment.HANDBACK_API_KEY),
    );
  else log.info({ url, projects: projects.map(({ id }) => id) }, 'Handback is serving');

  const stop = (): void => {
    setTimeout(() => process.exit(1), DRAIN_MS).unref();
    void Promise.all(unwatch.map((each) => each()))
      .then(() => service.stop())
      .then(() => process.exit(0));
  };
  process.once('SIGTERM', stop).once('SIGINT', stop);
}
