import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import type { Redis } from 'ioredis';
import { visitKeys } from './servers';
import type { Stack } from './stack';

type Read = (redis: Redis, key: string) => Promise<unknown[]>;

const READS: Record<string, Read> = {
  string: async (redis, key) => [await redis.get(key)],
  list: (redis, key) => redis.lrange(key, 0, -1),
  set: (redis, key) => redis.smembers(key),
  zset: (redis, key) => redis.zrange(key, '0', '-1'),
  hash: async (redis, key) => Object.entries(await redis.hgetall(key)),
  stream: (redis, key) => redis.xrange(key, '-', '+'),
  // It expired since the scan.
  none: async () => [],
};

async function redisLines({ env, namespace }: Stack): Promise<string[]> {
  const lines: string[] = [];
  await visitKeys(env['REDIS_URL'] ?? '', namespace, async (node, key) => {
    for (const entry of await (READS[await node.type(key)] as Read)(node, key))
      lines.push(`${key.slice(namespace.length + 1)} ${String(entry)}`);
  });
  return lines;
}

const fileOf = ({ dir, namespace }: Stack): string => join(dir, 'data', `${namespace}.db`);

function sqliteLines(stack: Stack): string[] {
  const database = new DatabaseSync(fileOf(stack), { returnArrays: true });
  const rows = (sql: string): unknown[][] => database.prepare(sql).all() as unknown as unknown[][];
  const lines = rows("SELECT name FROM sqlite_schema WHERE type = 'table'").flatMap(([table]) =>
    rows(`SELECT * FROM ${String(table)}`).map((row) => [table, ...row].join(' ')),
  );
  database.close();
  return lines;
}

/** Everything in the stack's store, a line for each row or member. */
export const dump = async (stack: Stack): Promise<string[]> =>
  (stack.mode === 'cluster' ? await redisLines(stack) : sqliteLines(stack)).sort();

/** What someone who took the store could read. For SQLite that is the files' bytes, free pages and the WAL included. */
export async function rawDump(stack: Stack): Promise<string> {
  if (stack.mode === 'cluster') return (await dump(stack)).join('\n');
  return [fileOf(stack), `${fileOf(stack)}-wal`]
    .filter(existsSync)
    .map((file) => readFileSync(file, 'latin1'))
    .join('\n');
}
