import { join } from 'node:path';
import { Report } from '@handback/language';
import { Coverage, readTests, TestRun, type Test } from '@handback/scenarios';
import { loadProject, projectFolders, readTestFiles, type Project } from '../folder';
import { formatDiagnostics, printable } from '../format';
import { terminalLog } from '../logs';
import { formatCoverage, formatFailure } from '../test-report';
import { UsageError } from '../usage-error';

interface Options {
  live?: boolean;
  junit?: string;
  grep?: string;
}

interface Verdict {
  suite: string;
  name: string;
  durationMs: number;
  failure?: { message: string; report: string };
}

function loadTests({ dir, program }: Project, { live, grep = '' }: Options): Test[] {
  const report = new Report();
  const sources = readTestFiles(dir, report);
  const tests = readTests(sources, program, report);
  const { diagnostics } = report;
  if (diagnostics.length) throw new UsageError(formatDiagnostics({ dir, sources, diagnostics }));
  if (!tests.length)
    throw new UsageError(`${dir} has no tests. They go in ${join(dir, 'tests')}, as .yaml files.`);
  if (live && !program.settings.model)
    throw new UsageError(`--live needs a model, and ${join(dir, 'handback.yaml')} names none.`);
  const folded = (text: string): string => text.normalize().toLowerCase();
  return tests.filter(({ file, name }) => folded(`${file} ${name}`).includes(folded(grep)));
}

async function runProject(project: Project, tests: Test[], { live, grep }: Options): Promise<Verdict[]> {
  const { dir, sources, program } = project;
  const run = await TestRun.open(sources, { log: terminalLog, live });
  const coverage = new Coverage(program);
  const verdicts: Verdict[] = [];
  const lines: string[] = [];
  for (const [at, test] of tests.entries()) {
    const result = await run.run(test);
    const [first] = result.differences;
    const failure = first && { message: first.message, report: printable(formatFailure(dir, result)) };
    const suite = join(dir, test.file);
    if (suite !== verdicts.at(-1)?.suite) lines.push(suite);
    lines.push(failure ? `  FAIL ${test.name}\n\n${failure.report}\n` : `  ok   ${test.name}`);
    // A write for each line would be a good part of a scripted test's time.
    if (live || tests[at + 1]?.file !== test.file) console.log(printable(lines.splice(0).join('\n')));
    coverage.add(result.traced);
    verdicts.push({ suite, name: test.name, durationMs: result.durationMs, failure });
  }
  await run.close();
  if (!grep) console.log(printable(`\n${formatCoverage(dir, coverage)}\n`));
  return verdicts;
}

async function writeJunit(path: string, verdicts: Verdict[]): Promise<void> {
  const builder = (await import('junit-report-builder')).default.newBuilder();
  const suites = new Map<string, ReturnType<typeof builder.testSuite>>();
  for (const { suite: file, name, durationMs, failure } of verdicts) {
    const suite = suites.get(file) ?? builder.testSuite().name(file);
    suites.set(file, suite);
    const each = suite.testCase().className(file).file(file).name(printable(name));
    each.time(Math.round(durationMs) / 1000);
    if (failure) each.failure(printable(failure.message)).stacktrace(failure.report);
  }
  builder.writeTo(path);
}

export async function test(dirs: string[], options: Options): Promise<void> {
  const chosen = dirs
    .flatMap(projectFolders)
    .map(loadProject)
    .map((project) => [project, loadTests(project, options)] as const)
    .filter(([, tests]) => tests.length);
  if (!chosen.length) throw new UsageError(`No test has "${options.grep}" in its name or its file's.`);
  let verdicts: Verdict[] = [];
  for (const [project, tests] of chosen)
    verdicts = verdicts.concat(await runProject(project, tests, options));
  const failed = verdicts.filter(({ failure }) => failure).length;
  console.log(`${verdicts.length - failed} passed, ${failed} failed`);
  if (options.junit) await writeJunit(options.junit, verdicts);
  if (failed) process.exitCode = 1;
}
