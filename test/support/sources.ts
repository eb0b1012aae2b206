import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { SOURCE_PATTERNS, type Sources } from '@handback/language';

/** The source files of the project in a folder. */
export const sourcesIn = (dir: string): Sources =>
  Object.fromEntries(
    readdirSync(dir, { recursive: true, encoding: 'utf8' })
      .map((path) => path.replaceAll(sep, '/'))
      .filter((path) => SOURCE_PATTERNS.some((pattern) => pattern.test(path)))
      .sort()
      .map((path) => [path, readFileSync(join(dir, path), 'utf8')]),
  );
