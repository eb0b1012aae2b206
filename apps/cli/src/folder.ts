import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { ProjectId } from '@handback/contracts';
import {
  checkProject,
  hasErrors,
  Report,
  SOURCE_PATTERNS,
  startOf,
  type CheckedProject,
  type CheckOptions,
  type Sources,
} from '@handback/language';
import { formatDiagnostics } from './format';
import { UsageError } from './usage-error';

export interface Project extends CheckedProject {
  id: string;
  dir: string;
  sources: Sources;
}

export const SOURCE_FOLDER = /^(agents|locales|tools)$/i;
const MAX_FILE_MB = 4;
const MAX_PROJECT_MB = 32;
const utf8 = new TextDecoder('utf-8', { fatal: true });

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** The files at the top of `dir` and anywhere within its `folders` that fit one of the patterns. */
function filesOf(dir: string, folders: RegExp, patterns: RegExp[]): string[] {
  const paths = readdirSync(dir).flatMap((name) =>
    folders.test(name) && isFolder(join(dir, name))
      ? readdirSync(join(dir, name), { recursive: true, encoding: 'utf8' }).map((path) => join(name, path))
      : name,
  );
  // Editors and archivers leave hidden copies beside a file.
  return paths
    .map((path) => path.replaceAll(sep, '/'))
    .filter(
      (path) =>
        !path.includes('/.') && patterns.some((pattern) => pattern.test(path)) && !isFolder(join(dir, path)),
    );
}

function readFiles(dir: string, files: string[], report: Report): Sources {
  const sources: Sources = {};
  let total = 0;
  for (const file of files) {
    const size = statSync(join(dir, file)).size / 2 ** 20;
    total += size;
    if (size > MAX_FILE_MB || total > MAX_PROJECT_MB) {
      const [what, most] =
        size > MAX_FILE_MB ? ['This file', MAX_FILE_MB] : ['With this file the project', MAX_PROJECT_MB];
      report.error(
        'SOURCE_TOO_LARGE',
        startOf(file),
        `${what} is larger than ${most} MB.`,
        'Split it, or keep its data behind a tool.',
      );
      return {};
    }
    const bytes = readFileSync(join(dir, file));
    try {
      sources[file] = utf8.decode(bytes).normalize();
    } catch {
      report.error(
        'NOT_UTF8',
        startOf(file),
        'This file is not UTF-8 text.',
        'Save it again with the encoding UTF-8.',
      );
    }
  }
  return sources;
}

/** Tests are no part of a project's version. */
export const readTestFiles = (dir: string, report: Report): Sources =>
  readFiles(dir, filesOf(dir, /^tests$/i, [/^tests\/.+\.ya?ml$/i]).sort(), report);

export function readProject(dir: string, options?: CheckOptions): Project {
  if (!isFolder(dir))
    throw new UsageError(`${dir} is not a folder. Name a project's folder: the one that holds agents/.`);
  const unreadable = new Report();
  const sources = readFiles(dir, filesOf(dir, SOURCE_FOLDER, SOURCE_PATTERNS), unreadable);
  const { program, diagnostics } = checkProject(sources, options);
  // With a file missing, most other errors would be its echo.
  return {
    id: program.settings.id ?? basename(resolve(dir)).normalize(),
    dir,
    sources,
    program,
    diagnostics: unreadable.diagnostics.length ? unreadable.diagnostics : diagnostics,
  };
}

/** Reads a project in order to run it. Warnings are printed, and errors refuse it. */
export function loadProject(dir: string): Project {
  const project = readProject(dir);
  if (hasErrors(project.diagnostics)) throw new UsageError(formatDiagnostics(project));
  if (project.diagnostics.length) console.error(formatDiagnostics(project));
  return project;
}

/** `dir` itself, or the projects directly inside it. */
export function projectFolders(dir: string): string[] {
  const isProject = (path: string): boolean => existsSync(join(path, 'agents'));
  const inside =
    isFolder(dir) && !isProject(dir)
      ? readdirSync(dir)
          .map((name) => join(dir, name))
          .filter(isProject)
      : [];
  return inside.length ? inside : [dir];
}

export function loadProjects(dirs: string[]): Project[] {
  const projects = dirs.flatMap(projectFolders).map(loadProject);
  for (const { id, dir } of projects) {
    if (!ProjectId.safeParse(id).success)
      throw new UsageError(
        `"${id}" cannot be a project's id. Add a line such as "id: support" to ${dir}/handback.yaml.`,
      );
    const twin = projects.find((other) => other.id === id && other.dir !== dir);
    if (twin)
      throw new UsageError(
        `${dir} and ${twin.dir} both have the id "${id}". Set another id in one handback.yaml.`,
      );
  }
  return projects;
}
