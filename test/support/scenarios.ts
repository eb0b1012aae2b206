import { checkProject, Report, type Sources } from '@handback/language';
import { Coverage, readTests, TestRun, type Result } from '@handback/scenarios';
import { dedent } from './conversation';

export interface Tested {
  /** Mistakes in the file, and then differences, each as `line: message`. */
  faults: string[];
  results: Result[];
  /** The paths that no test took. */
  missed: string[];
}

/** Runs one test file on a project, as `handback test` does. */
export async function tested(sources: Sources, yaml: string, live = false): Promise<Tested> {
  const { program, diagnostics } = checkProject(sources);
  const report = new Report();
  report.diagnostics.push(...diagnostics.filter(({ severity }) => severity === 'error'));
  const tests = readTests({ 'tests/all.yaml': dedent(yaml) }, program, report);
  const faults = report.diagnostics.map(({ range, message, hint = '' }) =>
    `${range.line}: ${message} ${hint}`.trim(),
  );
  if (faults.length) return { faults, results: [], missed: [] };

  const log = { info: () => undefined, warn: console.warn, error: console.error };
  const run = await TestRun.open(sources, { log, live });
  const coverage = new Coverage(program);
  const results: Result[] = [];
  for (const test of tests) results.push(await run.run(test));
  await run.close();
  for (const { traced, differences } of results) {
    coverage.add(traced);
    faults.push(...differences.map(({ range, message }) => `${range.line}: ${message}`));
  }
  return { faults, results, missed: coverage.paths().flatMap(({ what, taken }) => (taken ? [] : what)) };
}
