import { execFile } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePorts, PrivateServer, programPath } from '../test/support/private-servers';

const DEBIAN = '/usr/lib/postgresql';
const NOBODY = 65534;

/** A Postgres of our own for LangGraph, with its defaults but for a larger cache. */
export async function startPostgres(): Promise<{ url: string; pid?: number; stop(): Promise<void> }> {
  const folders = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((major) => join(DEBIAN, major, 'bin')) : [];
  const path = (name: string): string => programPath(name, folders);
  const dir = mkdtempSync(join(tmpdir(), 'handback-postgres-'));
  // Postgres refuses to run as root.
  const uid = process.getuid?.() === 0 ? NOBODY : undefined;
  if (uid) chmodSync(dir, 0o777);
  const run = (name: string, ...args: string[]): Promise<unknown> =>
    promisify(execFile)(path(name), args, { cwd: dir, uid });
  await run('initdb', '-D', 'data', '-U', 'postgres', '--no-sync');
  const port = String((await freePorts(1))[0]);
  const server = new PrivateServer(dir, {
    program: path('postgres'),
    args: ['-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', dir, '-c', 'shared_buffers=512MB'],
    uid,
    probe: () => run('pg_isready', '-h', '127.0.0.1', '-p', port, '-U', 'postgres'),
  });
  await server.start();
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    pid: server.pid,
    stop: () => server.kill('SIGINT').then(() => rmSync(dir, { recursive: true })),
  };
}
