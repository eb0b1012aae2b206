import { delegatesOf } from '../actions';
import type { Agent } from '../agent';
import { didYouMean, type Name, type Report } from '../diagnostic';
import { actionsOfStep } from '../flow/flow';
import type { Step } from '../flow/step';
import { rootOf } from '../names';
import type { Program } from '../program';
import type { Delegate } from '../sections/delegate';
import type { Pair } from '../source/scalars';
import { needsConfirmation } from '../tools/tool';
import { assignedIn } from '../variables';
import { namesRoot, reachableSteps } from './paths';
import { checkTarget, explainUnknownKey, knownIn, mayHold } from './writes';

/** The fields of a delegate's result, which are looked up before the child's variables. */
const RESULT_FIELDS = ['response', 'responseText', 'responseData', 'returns', 'action'];

/** What a step would stop and wait for, given the variables that have a value. */
function waitOf({ tools }: Agent, step: Step, filled: Name[]): string | undefined {
  const field = step.fields.find(
    ({ name, required, default: fallback }) => required && !fallback && !namesRoot(name.text, filled),
  );
  if (field) return `asks for "${field.name.text}"`;
  if (step.onInput.length) return 'waits for a message';
  const confirmed = actionsOfStep(step)
    .flatMap((action) => (action.type === 'call' ? (tools.get(action.tool.text) ?? []) : []))
    .find(needsConfirmation);
  return confirmed && `asks the customer to confirm ${confirmed.name.text}`;
}

function checkQuestions(child: Agent, to: Name, input: Pair[], report: Report): void {
  // A missing top-level field is an error of its own.
  const filled = [
    ...input.map(({ left }) => left),
    ...assignedIn(child),
    ...child.fields.flatMap(({ name, required }) => (required ? name : [])),
  ];
  for (const step of reachableSteps(child)) {
    const wait = waitOf(child, step, filled);
    if (wait)
      report.warn(
        'DELEGATE_CHILD_NEEDS_INPUT',
        to.range,
        `The step ${step.name.text} of ${to.text} ${wait}. Nobody hears a delegate, so it fails there.`,
        'Give it what it needs under INPUT, or use a HANDOFF with EXPECT_RETURN: true.',
      );
  }
}

function adviseOnFailure(
  { onError }: Agent,
  { to, timeout, remote, onFailure }: Delegate,
  report: Report,
): void {
  if (!(timeout ?? remote?.timeout))
    report.advise(
      'DELEGATE_WITHOUT_TIMEOUT',
      to.range,
      `With no TIMEOUT, the customer may wait 30 seconds for ${to.text}.`,
      'Add one to its DELEGATE entry, such as TIMEOUT: 10s.',
    );
  if (!onFailure && !onError.length)
    report.advise(
      'DELEGATE_WITHOUT_ON_FAILURE',
      to.range,
      `Nothing says what happens when ${to.text} fails or times out.`,
      'Add ON_FAILURE to its DELEGATE entry: CONTINUE, ESCALATE or RESPOND "text".',
    );
}

function checkChild(
  program: Program,
  child: Agent,
  { to, input, returns, schema }: Delegate,
  report: Report,
): void {
  for (const { name, required, default: fallback } of child.fields) {
    if (!required || fallback || input.some(({ left }) => left.text === name.text)) continue;
    const reversed = input.find(({ right }) => right.text === name.text);
    report.error(
      'DELEGATE_CHILD_GATHER_INPUT_UNMAPPED',
      to.range,
      `${to.text} would have to ask for "${name.text}", and a delegate cannot ask.`,
      reversed
        ? `Write "${name.text}: ${reversed.left.text}" under INPUT. The child's name goes on the left.`
        : `Add "${name.text}: <variable>" under INPUT.`,
    );
  }
  const oneWay = child.routes.find((route) => !route.returns);
  if (oneWay) {
    report.error(
      'DELEGATE_CHILD_HANDOFF_UNSUPPORTED',
      to.range,
      `${to.text} has a one-way route to ${oneWay.to.text}, and a delegate must come back.`,
      'Add EXPECT_RETURN: true to that route.',
    );
  }
  checkQuestions(child, to, input, report);
  for (const pair of [...returns, ...schema.map((name) => ({ left: name, right: name }))]) {
    const { text, range } = pair.left;
    const [isResultField, isKnown] = [RESULT_FIELDS.includes(rootOf(text)), mayHold(program, child, text)];
    if (isResultField && knownIn(program, child).has(rootOf(text)))
      report.warn(
        'DELEGATE_RETURN_SHADOWED',
        range,
        `"${text}" is a field of the result, which hides ${to.text}'s variable.`,
        'Rename the variable.',
      );
    if (!isResultField && !isKnown)
      report.warn('UNKNOWN_DELEGATE_RETURN_FIELD', range, ...explainUnknownKey(program, child, pair));
  }
  for (const { left } of input) checkTarget(child, left, 'warn', report);
}

export function checkDelegates(program: Program, agent: Agent, report: Report): void {
  const { identity, name } = agent;
  for (const delegate of delegatesOf(agent)) {
    const { to, range, returns } = delegate;
    const child = program.agents.get(to.text);
    if (identity.role && identity.role !== 'orchestrator') {
      report.error(
        'AGENT_RETURNED_WORK_REQUIRES_ORCHESTRATOR',
        range,
        `${name.text} has the role ${identity.role}, which cannot delegate.`,
        'Make it an orchestrator.',
      );
    }
    if (child === agent)
      report.error(
        'SELF_DELEGATE_TARGET',
        to.range,
        `${name.text} cannot delegate to itself.`,
        'Name another agent.',
      );
    else if (child) checkChild(program, child, delegate, report);
    else if (!delegate.remote)
      report.error(
        'INVALID_DELEGATE_TARGET',
        to.range,
        `No agent is named ${to.text}.`,
        didYouMean(to.text, program.agents.keys()) ?? "Use the name after AGENT:, not the file's name.",
      );
    for (const { right } of returns) checkTarget(agent, right, 'error', report);
    adviseOnFailure(agent, delegate, report);
  }
}
