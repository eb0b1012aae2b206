import { hash, randomBytes } from 'node:crypto';
import { Scope, SECOND, type ApiKey, type Environment } from '@handback/contracts';
import type { Ground } from '@handback/runner';
import { LRUCache } from 'lru-cache';

const INDEX = 'keys';

/** Keys are random and long, so a plain hash protects them. */
const digestOf = (secret: string): string => hash('sha256', secret);
const entryOf = (digest: string): string => `key:${digest}`;

export const newKeySecret = (): string => `abl_${randomBytes(24).toString('hex')}`;

/** API keys, stored by their hash. */
export class Keys {
  /** A revoked key stops working in every process within a second. */
  private readonly found = new LRUCache<string, ApiKey>({ max: 10_000, ttl: SECOND, ttlResolution: 0 });
  /** The keys that the environment gives. */
  private readonly given = new Map<string, ApiKey>();

  constructor(
    private readonly ground: Ground,
    { HANDBACK_API_KEY, HANDBACK_METRICS_KEY }: Environment,
  ) {
    const createdAt = new Date(0).toISOString();
    const give = (id: string, secret: string | undefined, scopes: Scope[]): void =>
      void (secret && this.given.set(secret, { id, name: id, projects: ['*'], scopes, createdAt }));
    give('metrics', HANDBACK_METRICS_KEY, ['metrics:read']);
    give('admin', HANDBACK_API_KEY, Scope.options);
  }

  private async read(digest: string): Promise<ApiKey | undefined> {
    const stored = await this.ground.store.get(INDEX, entryOf(digest));
    return stored === undefined ? undefined : (JSON.parse(stored) as ApiKey);
  }

  private async digests(): Promise<string[]> {
    return (await this.ground.store.page([INDEX], { offset: 0, limit: 100_000 })).map(({ member }) => member);
  }

  /** The secret is given this once. */
  async create(
    grant: Pick<ApiKey, 'name' | 'projects' | 'scopes' | 'rate'>,
  ): Promise<{ key: ApiKey; secret: string }> {
    const { store, now } = this.ground;
    const secret = newKeySecret();
    const digest = digestOf(secret);
    const key = { id: digest.slice(0, 12), ...grant, createdAt: new Date(now()).toISOString() };
    await store.write(
      INDEX,
      [
        ['put', entryOf(digest), JSON.stringify(key)],
        ['score', INDEX, digest, now()],
      ],
      now(),
    );
    return { key, secret };
  }

  async list(): Promise<ApiKey[]> {
    return (await Promise.all((await this.digests()).map((digest) => this.read(digest)))).filter(
      (key) => key !== undefined,
    );
  }

  /** Gives false when there is no such key. */
  async revoke(id: string): Promise<boolean> {
    const digest = (await this.digests()).find((candidate) => candidate.slice(0, 12) === id);
    if (!digest) return false;
    await this.ground.store.write(
      INDEX,
      [
        ['delete', entryOf(digest)],
        ['unscore', INDEX, digest],
      ],
      this.ground.now(),
    );
    this.found.clear();
    return true;
  }

  /** The key, if this process can tell without asking the store. */
  known(secret: string): ApiKey | undefined {
    return this.given.get(secret) ?? this.found.get(secret);
  }

  async find(secret: string): Promise<ApiKey | undefined> {
    const key = await this.read(digestOf(secret));
    this.found.set(secret, key);
    return key;
  }
}
