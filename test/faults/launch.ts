import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import type { Options } from './world';
import type { Result } from './run';

const HARNESS = resolve('dist/faults/main.js');

/** Runs the harness in a process of its own, against the build in `cwd`. */
export function launch(options: Partial<Options> & { limit: number }, cwd = '.'): Promise<Result> {
  const args = Object.entries(options).flatMap(([name, value]) => [
    `--${name}`,
    ...[value].flat().map(String),
  ]);
  return new Promise((done, fail) =>
    execFile(process.execPath, [HARNESS, '--json', ...args], { cwd }, (_, stdout, stderr) =>
      stdout ? done(JSON.parse(stdout) as Result) : fail(new Error(`The harness did not finish:\n${stderr}`)),
    ),
  );
}
