import { assignmentsOf } from '../actions';
import type { Agent } from '../agent';
import type { Name, Report } from '../diagnostic';
import { nodesOf } from '../expressions/ast';
import { writtenByActions } from '../flow/actions';
import { actionsOfFlow, stepsOf } from '../flow/flow';
import { isWithin, rootOf } from '../names';
import type { Program } from '../program';
import { readingsIn, type Reading } from '../reads';
import type { Completion } from '../sections/complete';
import type { FieldType } from '../sections/gather';
import type { Pair } from '../source/scalars';
import { assignedIn, derived, fieldsOf, persistentAt } from '../variables';
import { constantOf, isOfMessage, UNSET, verdictOf } from './logic';
import { finishWithout, namesRoot } from './paths';
import { namesRead } from './unset';
import { givenTo, mayHold } from './writes';

const KINDS: Partial<Record<FieldType | 'array' | 'object', string>> = {
  string: 'text',
  free_text: 'text',
  password: 'text',
  email: 'text',
  phone: 'text',
  enum: 'text',
  date: 'text',
  datetime: 'text',
  number: 'a number',
  integer: 'a number',
  currency: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
};

/** The kind of value that a variable holds: by its field, else its declared `TYPE`, else the literals that it is set to. */
function kindOf(agent: Agent, path: string): string | undefined {
  const field = fieldsOf(agent).find(({ name }) => name.text === path);
  if (field) return field.range ? KINDS.object : KINDS[field.list ? 'array' : field.type];
  const { session, persistent } = agent.memory;
  const type = [...session, ...persistent].find(({ name }) => name.text === path)?.type?.toLowerCase();
  if (type) return Object.hasOwn(KINDS, type) ? KINDS[type as keyof typeof KINDS] : undefined;
  const kinds = new Set(
    assignmentsOf(agent)
      .filter(({ target }) => target.text === path)
      .map(({ value }) => KINDS[typeof constantOf(value.ast) as 'string' | 'number' | 'boolean']),
  );
  return kinds.size === 1 ? [...kinds][0] : undefined;
}

function checkKinds(giver: Agent, from: Name, taker: Agent, to: Name, at: Name, report: Report): void {
  const [given, wanted] = [kindOf(giver, from.text), kindOf(taker, to.text)];
  if (given && wanted && given !== wanted)
    report.warn(
      'MAPPED_TYPE_MISMATCH',
      at.range,
      `"${from.text}" is ${given} in ${giver.name.text}, and "${to.text}" is ${wanted} in ${taker.name.text}. It crosses unchanged.`,
      'Give both the same type.',
    );
}

/** Whether `root` has a value once the entry has fired. Fields are asked for in order. */
function guarantees({ fields }: Agent, { when, set }: Completion, root: string): boolean {
  if (
    namesRoot(
      root,
      set.map(({ target }) => target),
    )
  )
    return true;
  const at = fields.findIndex(({ name, required }) => name.text === root && required);
  const missing = [root, ...(at < 0 ? [] : fields.slice(at).map(({ name }) => name.text))];
  const verdict = verdictOf(when.ast, (path) => (missing.includes(rootOf(path)) ? UNSET : undefined));
  if (verdict !== undefined) return !verdict;
  const isJudgedByCall =
    when.reads.some((path) => missing.includes(rootOf(path))) &&
    nodesOf(when.ast).some(({ type }) => type === 'call');
  // Tools and models set their variables once the required fields are in.
  const earlier = fields.slice(0, at).map(({ name }) => name);
  const comesLater =
    at >= 0 && !when.reads.some((path) => isOfMessage(path) || namesRoot(rootOf(path), earlier));
  return isJudgedByCall || comesLater;
}

/** Says where the child can finish without `root`. Only its fields, flow and `COMPLETE` entries are followed. */
function gapIn(program: Program, child: Agent, root: string, parent: Agent): string | undefined {
  const { flow, completions, fields, memory } = child;
  const followed = new Set([
    ...completions.flatMap(({ set }) => set.map(({ target }) => target)),
    ...writtenByActions(actionsOfFlow(flow)),
  ]);
  const stepFields = stepsOf(flow).flatMap((step) => step.fields.map(({ name }) => name));
  const isSetElsewhere =
    givenTo(program, child).has(root) ||
    persistentAt(child, root) ||
    memory.session.some(({ name, initial }) => name.text === root && initial) ||
    namesRoot(
      root,
      assignedIn(child).filter((name) => !followed.has(name)),
    );
  const isOwn = namesRoot(root, [...followed, ...stepFields, ...fields.map(({ name }) => name)]);
  if (isSetElsewhere || !isOwn) return undefined;
  if (!flow) {
    const entry = completions.find((completion) => !guarantees(child, completion, root));
    return entry && `by the COMPLETE entry at ${entry.when.range.file}:${entry.when.range.line}`;
  }
  const isAskedFirst =
    fields.some(({ name, required }) => name.text === root && required) && !namesRoot(root, stepFields);
  if (
    isAskedFirst ||
    completions.some(({ set }) =>
      namesRoot(
        root,
        set.map(({ target }) => target),
      ),
    )
  )
    return undefined;
  const step = finishWithout(flow, root, parent.name.text);
  return step && `from the step ${step.text}`;
}

/** The conditions that an agent tests, and the templates that choose between texts. */
const testsIn = derived((agent: Agent): Reading[] =>
  readingsIn(agent).filter(({ ast, source }) => (ast ? ast.type !== 'path' : /\{\{\s*#/.test(source))),
);

/** The roots that an agent reads, hands on, or may return to a parent. */
const usedIn = derived(
  (agent: Agent): Set<string> =>
    new Set(
      [...readingsIn(agent).flatMap(({ reads }) => reads), ...namesRead(agent).map(({ text }) => text)].map(
        rootOf,
      ),
    ),
);

const returnedBy = derived((program: Program): Set<string> => {
  const pairs = [...program.agents.values()].flatMap(({ routes, delegates }) => [
    ...routes.map(({ to, onReturn }) => ({ to, map: onReturn?.map ?? [] })),
    ...delegates.map(({ to, returns }) => ({ to, map: returns })),
  ]);
  return new Set(pairs.flatMap(({ to, map }) => map.map(({ left }) => `${to.text} ${rootOf(left.text)}`)));
});

function checkReturns(
  program: Program,
  parent: Agent,
  to: Name,
  map: Pair[],
  gate: Reading | undefined,
  report: Report,
): void {
  const child = program.agents.get(to.text);
  // A parent that looks at what came back is ready for a part of it to be missing.
  const looks = (): boolean =>
    testsIn(parent).some(
      (test) =>
        test !== gate && test.reads.some((path) => map.some(({ right }) => isWithin(path, right.text))),
    );
  for (const { left, right } of map) {
    if (child && !mayHold(program, child, left.text)) continue;
    if (child) checkKinds(child, left, parent, right, right, report);
    const gap = child && gapIn(program, child, rootOf(left.text), parent);
    const isOptional =
      child && fieldsOf(child).some(({ name, required }) => name.text === left.text && !required);
    if (gap && !looks())
      report[isOptional ? 'advise' : 'warn'](
        'RETURN_FIELD_NOT_ALWAYS_SET',
        left.range,
        `${to.text} can finish ${gap} without setting "${left.text}", and "${right.text}" then stays as it was.`,
        `SET it on that path too, or test "${right.text} IS SET" in ${parent.name.text}.`,
      );
    const root = rootOf(right.text);
    const isUsed =
      usedIn(parent).has(root) ||
      returnedBy(program).has(`${parent.name.text} ${root}`) ||
      persistentAt(parent, right.text) ||
      fieldsOf(parent).some(({ name }) => name.text === root);
    // A model is shown every variable.
    if (!isUsed && !program.settings.model)
      report.advise(
        'RETURN_VALUE_UNUSED',
        right.range,
        `Nothing in ${parent.name.text} reads "${right.text}".`,
        'Use it in a condition or a reply, pass it on, or leave it out of the map.',
      );
  }
}

/** The values that cross between an agent and its children. */
export function checkMaps(program: Program, agent: Agent, report: Report): void {
  for (const { to, returns, onReturn, when, pass } of agent.routes) {
    if (returns && onReturn?.map) checkReturns(program, agent, to, onReturn.map, when?.test, report);
    const child = program.agents.get(to.text);
    if (child) for (const name of pass) checkKinds(agent, name, child, name, name, report);
  }
  for (const { to, returns, when, input } of agent.delegates) {
    checkReturns(program, agent, to, returns, when?.test, report);
    const child = program.agents.get(to.text);
    if (child) for (const { left, right } of input) checkKinds(agent, right, child, left, left, report);
  }
}
