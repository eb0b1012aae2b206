import { checkAccess } from './checks/access';
import { checkCalls } from './checks/calls';
import { checkDecisions } from './checks/decisions';
import { checkFinishing } from './checks/finishing';
import { checkMaps } from './checks/maps';
import { checkReplays } from './checks/replay';
import { checkSensitive } from './checks/sensitive';
import { checkUnset } from './checks/unset';
import { checkDelegates } from './checks/delegates';
import { checkFlow } from './checks/flow';
import { checkLifecycle } from './checks/lifecycle';
import { checkLineKeys } from './checks/lines';
import { checkMemory } from './checks/memory';
import { checkGather } from './checks/gather';
import { checkEscalation } from './checks/escalation';
import { checkModelNeeds } from './checks/model';
import { checkModelWriters } from './checks/model-writers';
import { checkRemotes } from './checks/remote';
import { checkRoutes } from './checks/routes';
import { checkTools } from './checks/tools';
import { checkWrites } from './checks/writes';
import { Report, type Diagnostic } from './diagnostic';
import { checkLocales } from './locales';
import { readProgram, type Program, type Sources } from './program';

const CHECKS = [
  checkGather,
  checkLocales,
  checkMemory,
  checkAccess,
  checkLifecycle,
  checkRoutes,
  checkRemotes,
  checkEscalation,
  checkDelegates,
  checkFlow,
  checkCalls,
  checkWrites,
  checkModelWriters,
  checkModelNeeds,
  checkUnset,
  checkMaps,
  checkReplays,
  checkFinishing,
  checkDecisions,
  checkSensitive,
];

export interface CheckedProject {
  program: Program;
  /** In file and line order. */
  diagnostics: Diagnostic[];
}

export interface CheckOptions {
  /** Give advice too. */
  strict?: boolean;
}

export function checkProject(sources: Sources, { strict }: CheckOptions = {}): CheckedProject {
  const report = new Report();
  const program = readProgram(sources, report);
  // Without its settings a project has no model, samples or desks, and the checks would only echo that.
  if (!report.diagnostics.some(({ code }) => code === 'INVALID_SETTINGS')) {
    for (const agent of program.agents.values()) for (const check of CHECKS) check(program, agent, report);
    checkTools(program, report);
    checkLineKeys(program, report);
  }
  // A tool or a template that several agents or steps share is reported once.
  const distinct = new Map(report.diagnostics.map((each) => [JSON.stringify(each), each]));
  const diagnostics = [...distinct.values()]
    .filter(({ advice }) => strict || !advice)
    .sort(({ range: a }, { range: b }) =>
      a.file === b.file ? a.line - b.line || a.column - b.column : a.file < b.file ? -1 : 1,
    );
  return { program, diagnostics };
}

export const hasErrors = (diagnostics: Diagnostic[]): boolean =>
  diagnostics.some(({ severity }) => severity === 'error');
