// Copies of a store that know nothing of what its values hold.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { gunzipSync, gzipSync } from 'node:zlib';
import { openRedis, visitKeys, type Stack } from '@handback/testing';
import type { Redis } from 'ioredis';

/** A key without its namespace, its type, and the arguments that write it, in base64. */
type Entry = [key: string, type: string, ...parts: string[]];

// Redis's own DUMP would not load in an older Redis than the one that wrote it.
const TYPES: Record<string, { write: string; read(node: Redis, key: string): Promise<unknown> }> = {
  string: { write: 'SET', read: async (node, key) => [await node.getBuffer(key)] },
  list: { write: 'RPUSH', read: (node, key) => node.lrangeBuffer(key, 0, -1) },
  hash: {
    write: 'HSET',
    read: (node, key) => node.callBuffer('EVAL', "return redis.call('HGETALL', KEYS[1])", 1, key),
  },
  // Backwards, each score comes before its member.
  zset: {
    write: 'ZADD',
    read: async (node, key) => (await node.zrangeBuffer(key, 0, '-1', 'WITHSCORES')).flat().reverse(),
  },
};

function typeNamed(type: string): (typeof TYPES)[string] {
  const known = TYPES[type];
  if (!known) throw new Error(`A Redis ${type} cannot be copied yet.`);
  return known;
}

const databaseOf = ({ dir, namespace }: Stack): string => join(dir, 'data', `${namespace}.db`);

export async function dump(stack: Stack): Promise<Buffer> {
  if (stack.mode === 'embedded') {
    const copy = join(stack.dir, 'copy.db');
    const database = new DatabaseSync(databaseOf(stack));
    database.prepare('VACUUM INTO ?').run(copy);
    database.close();
    return gzipSync(readFileSync(copy));
  }
  const entries: Entry[] = [];
  await visitKeys(stack.env['REDIS_URL'] ?? '', stack.namespace, async (node, key) => {
    // BullMQ's jobs only make a stored deadline punctual, and what expires is not for keeping.
    if (key.includes('{timers}') || (await node.pttl(key)) !== -1) return;
    const type = await node.type(key);
    const parts = (await typeNamed(type).read(node, key)) as Buffer[];
    entries.push([key.slice(stack.namespace.length), type, ...parts.map((part) => part.toString('base64'))]);
  });
  return gzipSync(JSON.stringify(entries));
}

export async function load(stack: Stack, dumped: Buffer): Promise<void> {
  const bytes = gunzipSync(dumped);
  if (stack.mode === 'embedded') {
    mkdirSync(join(stack.dir, 'data'));
    return writeFileSync(databaseOf(stack), bytes);
  }
  const redis = await openRedis(stack.env['REDIS_URL'] ?? '');
  await Promise.all(
    (JSON.parse(bytes.toString()) as Entry[]).map(([key, type, ...parts]) =>
      redis.call(
        typeNamed(type).write,
        stack.namespace + key,
        ...parts.map((part) => Buffer.from(part, 'base64')),
      ),
    ),
  ).finally(() => redis.disconnect());
}
