import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { freePorts, PrivateServer } from '../test/support/private-servers';
import { Api } from './api';
import type { Say } from './load';
import { startPostgres } from './postgres';
import type { Bench } from './scenario';
import type { Served } from './served';
import type { Pids } from './usage';

const PEERS = 'bench/peers';

/** One way to hold the benchmark's conversation. */
export interface Setup {
  name: string;
  pids: Pids;
  open(): Say;
  stop(): Promise<unknown>;
}

export function handback({ stack: { mode }, api, services, servers, stop }: Served): Setup {
  return {
    name: `Handback, ${mode}`,
    pids: { ...services, ...servers },
    open: () => api.customer('order-desk'),
    stop,
  };
}

async function peer(name: string, file: string, env: NodeJS.ProcessEnv, servers: Pids): Promise<Setup> {
  if (!existsSync(`${PEERS}/node_modules`))
    execFileSync('npm', ['ci', '--no-audit', '--no-fund', '--loglevel=error'], {
      cwd: PEERS,
      stdio: 'inherit',
    });
  const [port] = await freePorts(1);
  const api = new Api(`http://127.0.0.1:${port}`);
  const server = new PrivateServer(PEERS, {
    program: process.execPath,
    // It rests while the others take their turns, and V8 must not drop its optimised code for that.
    args: ['--no-memory-reducer', file],
    env: { ...env, PORT: String(port) },
    probe: () => fetch(api.url),
  });
  await server.start();
  const open = (): Say => {
    const id = randomUUID();
    let turns = 0;
    return async (text) =>
      (await api.call<{ replies: string[] }>('/turn', { id, text, first: !turns++ })).replies;
  };
  return {
    name,
    pids: { peer: server.pid, ...servers },
    open,
    stop: () => api.close().then(() => server.kill()),
  };
}

export async function agentsSdk(bench: Bench): Promise<Setup> {
  const { env, redis } = await bench.servers();
  return peer('OpenAI Agents SDK', 'agents-sdk.js', env, { Redis: redis.pid });
}

export async function langGraph(): Promise<Setup> {
  const postgres = await startPostgres();
  const setup = await peer(
    'LangGraph',
    'langgraph.js',
    { POSTGRES_URL: postgres.url },
    { Postgres: postgres.pid },
  );
  return { ...setup, stop: () => setup.stop().then(postgres.stop) };
}
