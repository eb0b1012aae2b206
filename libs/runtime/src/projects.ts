import { createHash } from 'node:crypto';
import { Refusal, SECOND } from '@handback/contracts';
import { readProgram, Report, type Program, type Sources } from '@handback/language';
import type { Ground } from '@handback/runner';
import type { Operation } from '@handback/store';
import { LRUCache } from 'lru-cache';

const INDEX = 'projects';

const currentKey = (id: string): string => `project:${id}:current`;
const versionKey = (id: string, version: string): string => `project:${id}:version:${version}`;
/** Many processes start at once with a project, so its first deploy is a value that only one of them can write. */
const firstDeployKey = (id: string): string => `project:${id}:first`;
const deploysKey = (id: string): string => `project:${id}:deploys`;

/** A change of a project's current version. */
export interface Deploy {
  version: string;
  at: number;
  kind: 'deploy' | 'rollback';
}

const makeCurrent = (id: string, deploy: Deploy): Operation[] => [
  ['put', currentKey(id), deploy.version],
  ['append', deploysKey(id), JSON.stringify(deploy), '', ''],
];

/** The version before the current one, passing over those that were rolled back. */
export function rollbackTarget(history: Deploy[]): string | undefined {
  const standing: string[] = [];
  for (const { version, kind } of history) {
    if (kind === 'rollback' && standing.includes(version)) standing.length = standing.lastIndexOf(version);
    standing.push(version);
  }
  return standing.at(-2);
}

interface StoredVersion {
  format: 1;
  sources: Sources;
}

/** Versions of projects, stored as source under its hash. A session keeps the one that it started on. */
export class Projects {
  /** A new version reaches every process within a second. */
  private readonly currents = new LRUCache<string, string>({
    max: 1000,
    ttl: SECOND,
    // Any other resolution sets a timer.
    ttlResolution: 0,
    fetchMethod: (id) => this.ground.store.get(id, currentKey(id)),
  });
  private readonly programs = new LRUCache<string, Program, { id: string; version: string }>({
    max: 200,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context: { id, version } }) =>
      readProgram(await this.sources(id, version), new Report()),
  });

  constructor(private readonly ground: Ground) {}

  /** Stores a version, and makes it the current one unless `keepCurrent` and there is one. */
  async publish(
    id: string,
    sources: Sources,
    { keepCurrent = false } = {},
  ): Promise<{ version: string; current: string }> {
    const { store, vault, now } = this.ground;
    const files = Object.entries(sources).sort(([a], [b]) => (a < b ? -1 : 1));
    const version = createHash('sha256').update(JSON.stringify(files)).digest('hex').slice(0, 16);
    const stored = vault.seal({ format: 1, sources } satisfies StoredVersion);
    const deploy: Deploy = { version, at: now(), kind: 'deploy' };
    const changes = !keepCurrent && (await store.get(id, currentKey(id))) !== version;
    await this.write(id, [
      ['putIfAbsent', versionKey(id, version), stored],
      ['putIfAbsent', currentKey(id), version],
      ['putIfAbsent', firstDeployKey(id), JSON.stringify(deploy)],
      ['score', INDEX, id, 0],
      ...(changes ? makeCurrent(id, deploy) : []),
    ]);
    return { version, current: await this.current(id) };
  }

  /** Makes a version from the history the current one again. */
  rollBack(id: string, version: string): Promise<void> {
    return this.write(id, makeCurrent(id, { version, at: this.ground.now(), kind: 'rollback' }));
  }

  private async write(id: string, operations: Operation[]): Promise<void> {
    await this.ground.store.write(id, operations, this.ground.now());
    this.currents.delete(id);
  }

  /** Oldest first. Empty for a project that does not exist. */
  async history(id: string): Promise<Deploy[]> {
    const { store } = this.ground;
    const [first, later] = await Promise.all([
      store.get(id, firstDeployKey(id)),
      store.log(id, deploysKey(id), 0),
    ]);
    return (first ? [first, ...later] : [])
      .map((entry) => JSON.parse(entry) as Deploy)
      .filter(({ version }, place, all) => version !== all[place - 1]?.version);
  }

  async ids(): Promise<string[]> {
    return (await this.ground.store.page([INDEX], { offset: 0, limit: 10_000 })).map(({ member }) => member);
  }

  async current(id: string): Promise<string> {
    const version = this.currents.get(id) ?? (await this.currents.fetch(id));
    if (!version) throw new Refusal('NOT_FOUND', 'Project not found or has no agents');
    return version;
  }

  async sources(id: string, version: string): Promise<Sources> {
    const stored = await this.ground.store.get(id, versionKey(id, version));
    if (!stored) throw new Refusal('NOT_FOUND', `The project ${id} has no version ${version}.`);
    return this.ground.vault.open<StoredVersion>(stored).sources;
  }

  async program(id: string, version: string): Promise<Program> {
    const key = versionKey(id, version);
    return this.programs.get(key) ?? this.programs.forceFetch(key, { context: { id, version } });
  }
}
