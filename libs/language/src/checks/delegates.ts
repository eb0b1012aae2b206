import type { Agent } from '../agent';
import { didYouMean, type Report } from '../diagnostic';
import { actionsOfFlow } from '../flow/flow';
import { rootOf } from '../names';
import type { Program } from '../program';
import { plainDelegate, type Delegate } from '../sections/delegate';
import { checkTarget, knownIn } from './writes';

/** The fields of a delegate's result, which are looked up before the child's variables. */
const RESULT_FIELDS = ['response', 'responseText', 'responseData', 'returns', 'action'];

function checkChild(
  program: Program,
  child: Agent,
  { to, input, returns, schema }: Delegate,
  report: Report,
): void {
  for (const { name, required, default: fallback } of child.fields) {
    if (!required || fallback || input.some(({ left }) => left.text === name.text)) continue;
    report.error(
      'DELEGATE_CHILD_GATHER_INPUT_UNMAPPED',
      to.range,
      `${to.text} would have to ask for "${name.text}", and a delegate cannot ask.`,
      `Add "${name.text}: <variable>" under INPUT.`,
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
  const known = knownIn(program, child);
  for (const { text, range } of [...returns.map(({ left }) => left), ...schema]) {
    const [isResultField, isKnown] = [RESULT_FIELDS.includes(rootOf(text)), known.has(rootOf(text))];
    if (isResultField && isKnown)
      report.warn(
        'DELEGATE_RETURN_SHADOWED',
        range,
        `"${text}" is a field of the result, which hides ${to.text}'s variable.`,
        'Rename the variable.',
      );
    if (!isResultField && !isKnown)
      report.warn(
        'UNKNOWN_DELEGATE_RETURN_FIELD',
        range,
        `${to.text} never sets "${text}".`,
        didYouMean(text, known) ?? `SET it in ${to.text}. The child's name goes on the left.`,
      );
  }
  for (const { left } of input) checkTarget(child, left, 'warn', report);
}

export function checkDelegates(program: Program, agent: Agent, report: Report): void {
  const { delegates, identity, name } = agent;
  const undeclared = actionsOfFlow(agent.flow).flatMap((action) =>
    action.type === 'delegate' && !delegates.some(({ to }) => to.text === action.to.text)
      ? plainDelegate(action.to)
      : [],
  );
  for (const delegate of [...delegates, ...undeclared]) {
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
  }
}
