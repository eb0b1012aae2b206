import { hasErrors } from '@handback/language';
import { readProject } from '../folder';
import { formatDiagnostics } from '../format';

export function check(dir: string, { json, strict }: { json?: boolean; strict?: boolean }): void {
  const project = readProject(dir, { strict });
  const diagnostics = project.diagnostics.map(
    ({ range: { file, line, column }, severity, code, message, hint }) => ({
      file,
      line,
      column,
      severity,
      code,
      message,
      hint,
    }),
  );
  console.log(json ? JSON.stringify({ diagnostics }, undefined, 2) : formatDiagnostics(project));
  process.exitCode = hasErrors(project.diagnostics) ? 1 : 0;
}
