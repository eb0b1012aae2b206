import type { Sources } from '@handback/language';
import type { Mode } from '../test/support/servers';
import { Stack } from '../test/support/stack';
import { Api } from './api';
import type { Bench, Row } from './scenario';
import type { Pids } from './usage';

const SERVICES = ['router', 'executor', 'delegate-worker', 'escalation', 'desk-connector'];

export const MODES: Mode[] = ['embedded', 'cluster'];

/** Handback, running with its default settings. */
export interface Served {
  stack: Stack;
  api: Api;
  /** Its own processes. */
  services: Pids;
  /** Those of the servers that it uses. */
  servers: Pids;
  stop(): Promise<void>;
}

/** Serves bench/order-desk and these projects: in one process, or in one for each of the five services. */
export async function serve(
  bench: Bench,
  mode: Mode,
  projects: Record<string, Sources> = {},
): Promise<Served> {
  const servers = mode === 'cluster' ? await bench.servers() : undefined;
  const stack = new Stack(mode, servers?.env).add('bench/order-desk');
  for (const [id, files] of Object.entries(projects)) stack.add(id, files);
  const names = servers ? SERVICES : ['handback'];
  const started = await Promise.all(names.map((name) => (servers ? stack.spawn(name) : stack.spawn())));
  const api = new Api(stack.router.url);
  return {
    stack,
    api,
    services: Object.fromEntries(names.map((name, at) => [name, started[at]?.child.pid])),
    servers: servers ? { Redis: servers.redis.pid, RabbitMQ: servers.rabbit.pid } : {},
    stop: () => api.close().then(() => stack.stop()),
  };
}

/** Takes the same measurement in one mode after the other. */
export async function inBothModes(
  bench: Bench,
  projects: Record<string, Sources>,
  measure: (served: Served) => Promise<Row[]>,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const mode of MODES) {
    const served = await serve(bench, mode, projects);
    rows.push(...(await measure(served).finally(served.stop)).map((row) => ({ mode, ...row })));
  }
  return rows;
}
