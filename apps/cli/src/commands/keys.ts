import { Amount, Scope } from '@handback/contracts';
import { didYouMean } from '@handback/language';
import type { Keys } from '@handback/runtime';
import { withRuntime } from '../connect';
import { UsageError } from '../usage-error';

const withKeys = <T>(data: string, use: (keys: Keys) => Promise<T>): Promise<T> =>
  withRuntime(data, ({ keys }) => use(keys));

function scopesOf(text: string): Scope[] {
  if (text === '*') return Scope.options;
  const { data } = Scope.safeParse(text);
  if (!data)
    throw new UsageError(
      `"${text}" is not a scope. ${didYouMean(text, Scope.options) ?? `Choose from: ${Scope.options.join(', ')}.`}`,
    );
  return [data];
}

export async function createKey(
  name: string,
  options: { projects: string[]; scopes: string[]; rate?: string; data: string },
): Promise<void> {
  const { data: rate, error } = Amount.optional().safeParse(options.rate);
  if (error) throw new UsageError('--rate takes a whole number of requests a second, from 1.');
  const grant = { name, projects: options.projects, scopes: options.scopes.flatMap(scopesOf), rate };
  const { key, secret } = await withKeys(options.data, (keys) => keys.create(grant));
  console.error(`Created the key ${key.id}. It is stored hashed, so copy it now:`);
  console.log(secret);
}

export async function listKeys({ data }: { data: string }): Promise<void> {
  const keys = await withKeys(data, (stored) => stored.list());
  for (const { id, name, projects, scopes, createdAt, rate } of keys)
    console.log(
      [id, name, projects.join(), scopes.join(), createdAt, ...(rate ? [`${rate}/s`] : [])].join('\t'),
    );
  if (!keys.length) console.error('There are no keys but the admin key.');
}

export async function revokeKey(id: string, { data }: { data: string }): Promise<void> {
  if (!(await withKeys(data, (keys) => keys.revoke(id))))
    throw new UsageError(`No key has the id ${id}. See "handback keys list".`);
  console.log(`Revoked ${id}.`);
}
