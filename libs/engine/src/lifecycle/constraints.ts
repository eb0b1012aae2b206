import {
  derived,
  fieldsOf,
  holds,
  isTruthy,
  nodesOf,
  rootOf,
  type Agent,
  type Ast,
  type Constraint,
  type Field,
  type OnFail,
  type Scope,
  type Values,
} from '@handback/language';
import { changesTopic } from '../agent-turn';
import { PASSED, type Steps } from '../effect';
import { flag } from '../escalation/flag';
import { ask } from '../gather/ask';
import type { Collected } from '../gather/collect';
import { isFilled } from '../gather/fields';
import { returnEarly } from '../handoff/return';
import { respond, sayLine } from '../lines/lines';
import { readVariable, scopeOf } from '../memory/scope';
import { write } from '../memory/write';
import type { Frame } from '../session';
import type { Turn } from '../turn';

const MAX_WITHHELD = 3;
const MAX_JUMPS = 3;

/** When rules are checked: once a message is read, on entering a step, ahead of completion, of a result, or of a call. */
export type Moment = 'extraction' | 'step' | 'completion' | 'results' | { tool: string; args: Values };

function isDue({ before }: Constraint, moment: Moment): boolean {
  if (typeof moment === 'object') return typeof before === 'object' && before.text === moment.tool;
  if (before === 'results') return moment === 'results' || moment === 'completion';
  return !before && moment !== 'results';
}

const isOr = (ast: Ast): boolean => ast.type === 'binary' && ast.operator === 'OR';

/** A rule waits for the values that it reads, unless it is about their absence or offers alternatives. */
const waitsForValues = ({ test, before }: Constraint, scope: Scope): boolean =>
  !before &&
  !isOr(test.ast) &&
  !nodesOf(test.ast).some((node) => node.type === 'unary' && node.operator.startsWith('IS')) &&
  test.reads.some((path) => scope.read(path.split('.')) == null);

const readFieldsOf = ({ test }: Constraint, fields: Field[]): Field[] =>
  fields.filter(({ name }) => test.reads.some((path) => rootOf(path) === name.text));

/** The step that a rule sends the flow to must be able to run. If it asks for the value, the new answer is checked. */
function isAtItsRemedy(agent: Agent, frame: Frame, rule: Constraint): boolean {
  const { flow } = frame;
  const { then } = rule.onFail;
  if (rule.before || then?.type !== 'goto' || then.step.text !== flow?.step) return false;
  const asked = readFieldsOf(rule, agent.flow?.steps.get(flow.step)?.fields ?? []);
  return !asked.length || asked.some((field) => !isFilled(frame, field));
}

function isBroken(turn: Turn, frame: Frame, rule: Constraint, moment: Moment, traces: boolean): boolean {
  const agent = turn.agentOf(frame);
  if (
    !isDue(rule, moment) ||
    frame.waived?.includes(agent.constraints.indexOf(rule)) ||
    isAtItsRemedy(agent, frame, rule)
  )
    return false;
  const locals = typeof moment === 'object' ? { tool_args: moment.args } : undefined;
  const scope = scopeOf(turn, frame, { utterance: turn.utterance, locals });
  const condition = rule.test.source;
  if ((rule.gate && !holds(rule.gate, scope)) || waitsForValues(rule, scope)) {
    if (traces) turn.trace(frame, 'constraint_guard_skipped', { condition });
    return false;
  }
  const value = rule.test.evaluate(scope);
  const isUndecided = value === undefined && rule.test.ast.type !== 'path';
  const passed = !(isUndecided && rule.before) && isTruthy(value) !== (rule.keyword === 'RESTRICT');
  if (traces && rule.keyword === 'WARN' && !passed) turn.trace(frame, 'constraint_warning', { condition });
  else if (traces)
    turn.trace(frame, 'constraint_check', {
      condition,
      passed,
      onFail: passed ? undefined : (rule.onFail.then?.type ?? 'respond'),
    });
  return !passed && rule.keyword !== 'WARN';
}

/** Whether `enforce` is about to stop the agent. */
export const breaksRule = (turn: Turn, frame: Frame): boolean =>
  turn
    .agentOf(frame)
    .constraints.some((rule) => !rule.onFail.continues && isBroken(turn, frame, rule, 'extraction', false)) ||
  reopenedFields(turn, frame).some((field) => !isFilled(frame, field));

/** What `COLLECT` asks for is as sensitive as the session variable of that name. */
const collectedBy = derived(({ constraints, memory }: Agent): Field[] =>
  constraints
    .flatMap(({ onFail }) => onFail.collect)
    .map((field) => ({
      ...field,
      masking: memory.session.find(({ name }) => name.text === field.name.text)?.masking,
    })),
);

function reopenedFields(turn: Turn, frame: Frame): Field[] {
  if (!frame.reopened) return [];
  const agent = turn.agentOf(frame);
  const known = [...fieldsOf(agent), ...collectedBy(agent)];
  return frame.reopened.flatMap((text) => known.find(({ name }) => name.text === text) ?? []);
}

/** With the fields that a broken rule asks for again, wherever the agent stands. */
export const withReopened = (turn: Turn, frame: Frame, fields: Field[]): Field[] =>
  frame.reopened
    ? [
        ...fields,
        ...reopenedFields(turn, frame).filter(
          ({ name }) => !fields.some((field) => field.name.text === name.text),
        ),
      ]
    : fields;

/** Clears and reopens fields, so that the customer's next message can mend what broke the rule. */
function reopen(turn: Turn, frame: Frame, rule: Constraint, { clear, collect, then }: OnFail): void {
  const agent = turn.agentOf(frame);
  const to = then?.type === 'goto' ? then.step.text : then?.type === 'retry' ? frame.flow?.step : undefined;
  // A step that is entered with its answer in place would pass straight through.
  const askedThere = readFieldsOf(rule, agent.flow?.steps.get(to ?? '')?.fields ?? []);
  const cleared = [...clear, ...[...collect, ...askedThere].map(({ name }) => name)].map(({ text }) => text);
  for (const name of cleared) write(turn, frame, name, { value: undefined });
  if (then) return;

  const fields = fieldsOf(agent);
  const again = cleared.filter((text) =>
    [...fields, ...collect].some(({ name, required }) => name.text === text && required),
  );
  const read = cleared.length ? [] : readFieldsOf(rule, fields);
  const disputed =
    read.find((field) => !isFilled(frame, field))?.name.text ??
    frame.given?.findLast((given) => read.some(({ name }) => name.text === given));
  const names = disputed ? [disputed] : again;
  frame.reopened = names.length ? names : undefined;
  frame.asked = names[0];
}

/** A person who has seen these values is not asked again, or each answer would open another task. */
function onceForTheseValues(turn: Turn, frame: Frame, { test }: Constraint, onFail: OnFail): OnFail {
  if (onFail.then?.type !== 'escalate') return onFail;
  const seen = JSON.stringify([test.source, ...test.reads.map((path) => readVariable(turn, frame, path))]);
  const isRepeat = frame.escalatedOn === seen;
  frame.escalatedOn = seen;
  return isRepeat ? { ...onFail, then: undefined } : onFail;
}

function* fail(turn: Turn, frame: Frame, rule: Constraint, moment: Moment): Steps<boolean> {
  const { session } = turn;
  const { constraints, completions } = turn.agentOf(frame);
  const { maxRepeats, test } = rule;
  const index = constraints.indexOf(rule);
  const key = `${frame.agent}.${index}`;
  const count = (session.failures?.[key] ?? 0) + 1;
  session.failures = { ...session.failures, [key]: count };
  const isExhausted = maxRepeats !== undefined && count > maxRepeats;
  const onFail = onceForTheseValues(turn, frame, rule, isExhausted ? rule.onExhausted : rule.onFail);
  const { then, collect, continues } = onFail;
  const jumps = then?.type === 'goto' || then?.type === 'retry';
  if (isExhausted) turn.trace(frame, 'constraint_repeat_limit', { condition: test.source, count });

  const withholds =
    !continues &&
    (moment === 'completion' ||
      (moment === 'extraction' && completions.some(({ when }) => holds(when, scopeOf(turn, frame)))));
  if (withholds)
    turn.trace(frame, 'decision', {
      decisionKind: 'completion',
      decision: 'completion_withheld_by_constraint',
    });
  frame.withheld = withholds ? (frame.withheld ?? 0) + 1 : undefined;
  if (maxRepeats === undefined && ((frame.withheld ?? 0) > MAX_WITHHELD || (jumps && count > MAX_JUMPS))) {
    frame.withheld = undefined;
    yield* flag(turn, frame, `The rule "${test.source}" keeps failing`);
    return true;
  }

  reopen(turn, frame, rule, onFail);
  if (onFail.respond) respond(turn, frame, onFail.respond, { locals: { _abl_constraint_fail_count: count } });
  else if (!then && !collect.length && !continues) sayLine(turn, frame, 'constraint_blocked');
  if (collect.length && !then)
    ask(
      turn,
      frame,
      reopenedFields(turn, frame).filter(({ name }) =>
        collect.some((field) => field.name.text === name.text),
      ),
    );
  if (continues) frame.waived = collect.length ? [...(frame.waived ?? []), index] : frame.waived;
  if (then?.type === 'retry')
    turn.detour = frame.flow && {
      frame,
      to: { type: 'goto', step: { text: frame.flow.step, range: rule.range } },
    };
  else if (then) turn.detour = { frame, to: then, confirms: true };
  return !continues || collect.length > 0 || then !== undefined;
}

/** Checks the agent's rules in order. Gives true when one has stopped the agent, and has answered or set a detour. */
export function enforce(turn: Turn, frame: Frame, moment: Moment, collected?: Collected): Steps<boolean> {
  const isIdle = !turn.agentOf(frame).constraints.length || (moment === 'results' && turn.aside);
  return isIdle ? PASSED : checkRules(turn, frame, moment, collected);
}

function* checkRules(turn: Turn, frame: Frame, moment: Moment, collected?: Collected): Steps<boolean> {
  const { constraints } = turn.agentOf(frame);
  // A rule's question can be left for another subject, like any other.
  if (frame.reopened && frame.origin?.returns && collected && changesTopic(collected)) {
    yield* returnEarly(turn, frame, turn.utterance);
    return true;
  }
  // An agent without a flow asks for its own fields, once its triggers and routes have had their say.
  const asks = moment !== 'extraction' || turn.agentOf(frame).flow;
  // A hook's call comes before the answer to a rule's question is read, and must leave that question open.
  if (!turn.aside) {
    const missing = reopenedFields(turn, frame).filter((field) => !isFilled(frame, field));
    if (missing.length && asks) {
      ask(turn, frame, missing, collected);
      return true;
    }
    if (!missing.length) frame.reopened = undefined;
  }

  for (const rule of constraints) {
    if (!isBroken(turn, frame, rule, moment, true)) continue;
    // A rule has its say once in a turn, so its remedy cannot go round in circles.
    if (turn.reacted.has(rule)) {
      if (rule.onFail.continues) continue;
      if (!turn.hasReplied) sayLine(turn, frame, 'constraint_blocked');
      return true;
    }
    turn.reacted.add(rule);
    if (!(yield* fail(turn, frame, rule, moment))) continue;
    if (!turn.detour && !turn.hasReplied) sayLine(turn, frame, 'constraint_blocked');
    return true;
  }
  if (moment === 'completion') frame.withheld = undefined;
  return false;
}
