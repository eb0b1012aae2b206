import type { Name, Report } from '../diagnostic';
import { readAssignments } from '../expressions/assignment';
import type { Expression } from '../expressions/compile';
import { readCondition, readTest } from '../expressions/condition';
import { readTemplate, type Template } from '../expressions/template';
import { rootOf } from '../names';
import { readFields, type Field } from '../sections/gather';
import { readErrorHandlers, type ErrorHandler } from '../sections/on-error';
import { Keys } from '../source/keys';
import { below, type Node } from '../source/outline';
import { itemsOf, readBoolean, readNames, readNumber, readText, readTexts } from '../source/scalars';
import { readActionBlock, readLog, type Action } from './actions';
import { readButtons, withLabels } from './buttons';
import { readCall, type Call } from './call';
import { readDigressions, type Digression } from './digression';
import { readTarget, type Target } from './target';
import { readTransform, type Transform } from './transform';

/** The part of a step with `REASONING: true` that a model carries out. */
export interface Reasoning {
  goal?: string;
  behavior: string[];
  constraints: string[];
  /** Absent: all of the agent's. */
  tools?: Name[];
  /** Absent: one pass. */
  exitWhen?: Expression;
  maxTurns: number;
  /** The variables that the model may set. Absent: all that it otherwise may. */
  contextUpdates?: Name[];
}

export interface Step {
  name: Name;
  reasoning?: Reasoning;
  /** `CLEAR`, `SET`, `LOG` and `DO`, in that order. */
  enter: Action[];
  check?: Expression;
  fields: Field[];
  present?: Template;
  prompt?: Template;
  completeWhen?: Expression;
  corrections: boolean;
  call?: Call;
  /** The assignments that wait for the call's result. */
  deferred: Action[];
  transform?: Transform;
  onSuccess: Action[];
  onFail: Action[];
  onResult: Action[];
  respond?: Template;
  onInput: Action[];
  onError: ErrorHandler[];
  attempts?: { max: number; onExhausted: Target };
  digressions: Digression[];
  subIntents: Digression[];
  then?: Target;
}

function readReasoning(keys: Keys, name: Name, report: Report): Reasoning | undefined {
  const flag = keys.node('REASONING');
  if (!flag)
    report.error(
      'E200',
      name.range,
      `The step ${name.text} does not say whether a model runs it.`,
      'Add REASONING: false, or REASONING: true.',
    );
  if (!flag || !readBoolean(flag, report)) {
    const codes = {
      GOAL: 'W200',
      AVAILABLE_TOOLS: 'W201',
      BEHAVIOR: 'W200',
      STEP_CONSTRAINTS: 'W200',
      EXIT_WHEN: 'W200',
      MAX_TURNS: 'W200',
      CONTEXT_UPDATES: 'REASONING_CONTEXT_UPDATES_INVALID',
    };
    for (const [key, code] of Object.entries(codes)) {
      for (const { range } of keys.all(key))
        report[code.startsWith('W') ? 'warn' : 'error'](
          code,
          range,
          `${key} does nothing on a scripted step.`,
          'Remove it, or write REASONING: true.',
        );
    }
    return undefined;
  }
  const updates = keys.node('CONTEXT_UPDATES');
  const exit = keys.read(readCondition, 'EXIT_WHEN');
  return {
    goal: keys.read(readText, 'GOAL'),
    behavior: keys.gather(readTexts, 'BEHAVIOR'),
    constraints: keys.gather(readTexts, 'STEP_CONSTRAINTS'),
    tools: keys.read(readNames, 'AVAILABLE_TOOLS'),
    exitWhen: exit?.test,
    maxTurns: keys.read(readNumber, 'MAX_TURNS') ?? 10,
    contextUpdates:
      !updates || /^true$/i.test(updates.value)
        ? undefined
        : /^false$/i.test(updates.value)
          ? []
          : readNames(updates, report),
  };
}

function readStepGather(
  node: Node | undefined,
  bases: Field[],
  report: Report,
): { fields: Field[]; prompt?: Template } {
  const items = node ? itemsOf(node) : [];
  // In upper case these belong to the block; in lower case they are fields of those names.
  const isOwn = ({ key, dash }: Node): boolean =>
    !dash && ['PROMPT', 'FIELDS', 'STRATEGY', 'MESSAGE_KEY'].includes(key ?? '');
  const keys = new Keys(items.filter(isOwn), report, "a step's GATHER");
  const fields = readFields(
    [...items.filter((item) => !isOwn(item)), ...keys.gather(itemsOf, 'FIELDS')],
    report,
    bases,
  );
  keys.notRun('STRATEGY', 'MESSAGE_KEY');
  return { fields, prompt: keys.read(readTemplate, 'PROMPT') };
}

function readAttempts(keys: Keys, name: Name, report: Report): Step['attempts'] {
  const [max, onExhausted] = [keys.read(readNumber, 'MAX_ATTEMPTS'), keys.read(readTarget, 'ON_EXHAUSTED')];
  if (max !== undefined && max >= 1 && onExhausted) return { max, onExhausted };
  if (max !== undefined || onExhausted)
    report.error(
      'INVALID_FLOW_STEP_ATTEMPT_CONTRACT',
      name.range,
      'MAX_ATTEMPTS, of 1 or more, and ON_EXHAUSTED come together.',
      'Write both, or neither.',
    );
  return undefined;
}

/** `bases` are the agent's top-level fields. */
export function readStep(node: Node, bases: Field[], report: Report): Step {
  const name = {
    text: node.key ?? node.text,
    range: { ...node.range, length: (node.key ?? node.text).length },
  };
  const keys = new Keys(below(node), report, `the step ${name.text}`);
  const callLine = keys.node('CALL');
  const call = callLine && readCall(callLine, report, keys.all('WITH', 'AS'));
  const assignments = keys.gather(readAssignments, 'SET');
  const firstDeferred = assignments.findIndex(({ value }) =>
    value.reads.some((path) => rootOf(path) === call?.as?.text),
  );
  const deferred = firstDeferred < 0 ? [] : assignments.splice(firstDeferred);
  const gather = readStepGather(keys.node('GATHER'), bases, report);
  const buttons = readButtons(keys, report);

  const step: Step = {
    name,
    reasoning: readReasoning(keys, name, report),
    enter: [
      { type: 'clear', names: keys.gather(readNames, 'CLEAR') },
      { type: 'set', assignments },
      ...keys.all('LOG').map((line) => readLog(line, report)),
      ...keys.gather(readActionBlock, 'DO'),
    ],
    check: keys.read(readTest(), 'CHECK'),
    fields: gather.fields,
    present: keys.read(readTemplate, 'PRESENT'),
    prompt: keys.read(readTemplate, 'PROMPT') ?? gather.prompt,
    completeWhen: keys.read(readTest(), 'COMPLETE_WHEN'),
    corrections: keys.read(readBoolean, 'CORRECTIONS') ?? false,
    call,
    deferred: [{ type: 'set', assignments: deferred }],
    transform: keys.read(readTransform, 'TRANSFORM'),
    onSuccess: keys.gather(readActionBlock, 'ON_SUCCESS'),
    onFail: keys.gather(readActionBlock, 'ON_FAIL', 'ON_FAILURE'),
    onResult: keys.gather(readActionBlock, 'ON_RESULT'),
    respond: withLabels(keys.read(readTemplate, 'RESPOND'), buttons?.labels ?? [], name.range),
    onInput: [...(buttons?.onInput ?? []), ...keys.gather(readActionBlock, 'ON_INPUT')],
    onError: readErrorHandlers(keys.gather(itemsOf, 'ON_ERROR'), report),
    attempts: readAttempts(keys, name, report),
    digressions: readDigressions(keys.gather(itemsOf, 'DIGRESSIONS'), report),
    subIntents: readDigressions(keys.gather(itemsOf, 'SUB_INTENTS'), report),
    then: keys.read(readTarget, 'THEN'),
  };
  for (const { range } of keys.all('WHEN'))
    report.warn(
      'FLOW_STEP_WHEN_IGNORED',
      range,
      'WHEN does nothing on a step.',
      'Use CHECK, or an ON_RESULT branch.',
    );
  for (const { range } of keys.all('PERSONA'))
    report.warn('W498', range, 'PERSONA does nothing on a step.', 'Use BEHAVIOR.');
  keys.notRun(
    'ACTIONS',
    'FORMATS',
    'RICH_CONTENT',
    'VOICE',
    'SECURE_INPUT',
    'AWAIT_ATTACHMENT',
    'RESOLVE_SIP_DESTINATION',
    'PARALLEL',
    'MODEL_CONTEXT',
    'MESSAGE_KEY',
  );
  keys.done();
  return step;
}

/** The step's own fields that an expression or template reads. */
export const ownFieldsRead = ({ fields }: Step, part?: { reads: string[] }): Field[] =>
  fields.filter(({ name }) => part?.reads.some((path) => rootOf(path) === name.text));
