import type { Agent } from '../agent';
import type { Report } from '../diagnostic';
import { optionalPathsOf } from '../expressions/analysis';
import { nodesOf } from '../expressions/ast';
import type { Program } from '../program';
import type { Route } from '../sections/handoff';
import { comparisonIn, UNSET, verdictOf, type Known } from './logic';
import { canComplete, endsAtDesk, reachableSteps } from './paths';

function checkChild(program: Program, parent: Agent, route: Route, report: Report): void {
  const { to, onReturn } = route;
  const child = program.agents.get(to.text);
  if (!child || canComplete(child) || child.routes.some((back) => back.to.text === parent.name.text)) return;
  const { model } = program.settings;
  // A model can finish a child that has tools and no flow. It can hand any child back, but no value comes along.
  if (model && child.tools.size && !child.flow) return;
  const expectsValues = Boolean(onReturn?.map?.length || onReturn?.set.length);
  if (!expectsValues && (model || route.returnTimeout)) return;
  report.warn(
    'RETURN_CHILD_CANNOT_FINISH',
    to.range,
    `${to.text} has no way to finish, so ${expectsValues ? 'its values never return to' : 'nothing brings the conversation back to'} ${parent.name.text}.`,
    child.flow
      ? `End the flow of ${to.text} with THEN: COMPLETE.`
      : `Give ${to.text} a COMPLETE entry, or a route to ${parent.name.text}.`,
  );
}

/** `kind != "urgent"` holds while `kind` is unset, and `COMPLETE` is tried before the next question. */
function checkCompletions({ fields, completions }: Agent, report: Report): void {
  const names = fields.map(({ name }) => name.text);
  for (const { when } of completions) {
    const skipped = when.reads.find((read) => {
      const at = names.indexOf(read);
      if (!fields[at]?.required || fields[at].default || optionalPathsOf(when).includes(read)) return false;
      const know = (path: string): Known | undefined =>
        names.includes(path) ? (names.indexOf(path) < at ? 'set' : UNSET) : undefined;
      return (
        verdictOf(when.ast, know) === true &&
        nodesOf(when.ast).some(
          (node) => comparisonIn(node)?.path === read && comparisonIn(node)?.operator === '!=',
        )
      );
    });
    if (skipped)
      report.warn(
        'COMPLETE_BEFORE_REQUIRED_FIELD',
        when.range,
        `This holds while ${skipped} is unset, so the agent finishes without asking for it.`,
        `Add "AND ${skipped} IS SET".`,
      );
  }
}

/** Whether the entry, or an agent that takes the conversation over from it, can end it. */
function canEnd(program: Program, entry: Agent): boolean {
  const owners = new Set([entry]);
  for (const agent of owners) {
    const staysOpen = agent.completions.length > 0 && agent.completions.every(({ terminal }) => !terminal);
    if ((canComplete(agent) && !staysOpen) || endsAtDesk(program, agent)) return true;
    const targets = [
      ...agent.routes.flatMap(({ to, returns }) => (returns ? [] : to)),
      ...(agent.escalation?.onHumanComplete.flatMap(({ target }) => target ?? []) ?? []),
    ];
    for (const { text } of targets) {
      const next = program.agents.get(text);
      if (!next) return true;
      owners.add(next);
    }
  }
  return false;
}

export function checkFinishing(program: Program, agent: Agent, report: Report): void {
  const { name, routes, flow } = agent;
  for (const route of routes) if (route.returns) checkChild(program, agent, route, report);
  if (!flow) checkCompletions(agent, report);
  const reached = new Set(reachableSteps(agent));
  for (const step of flow?.steps.has(flow.entry.text) ? flow.steps.values() : [])
    if (!reached.has(step))
      report.advise(
        'UNREACHABLE_STEP',
        step.name.range,
        `Nothing leads to the step ${step.name.text}.`,
        `Write THEN: ${step.name.text} in an earlier step, or remove it. The list under steps sets no order.`,
      );
  if (name.text === program.entry && !canEnd(program, agent))
    report.advise(
      'ENTRY_AGENT_CANNOT_FINISH',
      name.range,
      `Nothing finishes ${name.text}, so a conversation stays open until its idle timeout.`,
      'Add a COMPLETE entry, such as WHEN: intent.category == "farewell".',
    );
}
