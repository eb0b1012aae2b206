import { actionsOf } from '../actions';
import type { Agent } from '../agent';
import type { Name } from '../diagnostic';
import { writtenByActions, type Action } from '../flow/actions';
import { actionsOfStep, type Flow } from '../flow/flow';
import type { Step } from '../flow/step';
import { rootOf } from '../names';
import type { Program } from '../program';
import { derived } from '../variables';

/** Where one stretch of actions ends, with whether the variable that is followed has been set by then. */
interface Ending {
  /** Absent: the actions run out. */
  exit?: Action;
  isSet: boolean;
  branched?: boolean;
}

export const namesRoot = (root: string, names: Name[]): boolean =>
  names.some(({ text }) => rootOf(text) === root);

/** A lower-case `complete` is a step's name only where the flow has such a step. */
const completes = (action: Action, flow?: Flow): boolean =>
  action.type === 'complete' ||
  (action.type === 'goto' && /^complete$/i.test(action.step.text) && !flow?.steps.has(action.step.text));

/** Each way through `actions`. The ways that run on are folded into the worst one, so that branches do not multiply. */
function endingsOf(actions: Action[], root: string, wasSet: boolean): Ending[] {
  const exits: Ending[] = [];
  let [isSet, branched] = [wasSet, false];
  for (const action of actions) {
    if (action.type === 'branch') {
      const inner = action.branches.flatMap((branch) => endingsOf(branch.actions, root, isSet));
      const runOn = inner.filter(({ exit }) => !exit);
      const isTotal = !action.branches.at(-1)?.when;
      exits.push(...inner.filter(({ exit }) => exit));
      if (isTotal && !runOn.length) return exits;
      isSet = runOn.every((ending) => ending.isSet) && (isTotal || isSet);
      branched ||= isTotal;
    } else if (['goto', 'complete', 'handoff', 'escalate', 'resume', 'retry'].includes(action.type))
      return [...exits, { exit: action, isSet }];
    else isSet ||= namesRoot(root, writtenByActions([action]));
  }
  return [...exits, { isSet, branched }];
}

/** The ways out of a step on which it has not set `root`. */
function exitsWithout(step: Step, root: string): Action[] {
  const exits: Action[] = [];
  /** Gives whether some way runs on to the next stage, still without the value. */
  const run = (actions: Action[], skipsIfBranched = false): boolean => {
    const endings = endingsOf(actions, root, false).filter(({ isSet }) => !isSet);
    exits.push(...endings.flatMap(({ exit }) => exit ?? []));
    return endings.some(({ exit, branched }) => !exit && !(skipsIfBranched && branched));
  };
  if (!run(step.enter)) return exits;
  if (step.attempts) exits.push(step.attempts.onExhausted);
  for (const { actions } of step.digressions) run(actions);
  const required = step.fields.flatMap(({ name, required }) => (required ? name : []));
  if (namesRoot(root, required) || step.call?.as?.text === root) return exits;
  run(step.onFail);
  const goesOn =
    run(step.deferred) &&
    step.transform?.into.text !== root &&
    run(step.onSuccess, true) &&
    run(step.onResult, true);
  if (goesOn && step.onInput.length) run(step.onInput);
  else if (goesOn && step.then) exits.push(step.then);
  return exits;
}

/** A step from which the flow can finish, or hand back to `parent`, without having set `root`. */
export function finishWithout(flow: Flow, root: string, parent: string): Name | undefined {
  const reached = new Set([flow.entry.text]);
  for (const name of reached) {
    const step = flow.steps.get(name);
    for (const exit of step ? exitsWithout(step, root) : []) {
      if (completes(exit, flow) || (exit.type === 'handoff' && exit.to.text === parent)) return step?.name;
      if (exit.type === 'goto') reached.add(exit.step.text);
    }
  }
  return undefined;
}

/** The steps that the flow's entry, a digression or a handler leads to. */
export const reachableSteps = derived((agent: Agent): Step[] => {
  const { flow } = agent;
  if (!flow) return [];
  const gotos = (actions: Action[]): string[] =>
    actions.flatMap((action) => (action.type === 'goto' ? action.step.text : []));
  const inSteps = new Set([...flow.steps.values()].flatMap(actionsOfStep));
  const reached = new Set([flow.entry.text, ...gotos(actionsOf(agent).filter((each) => !inSteps.has(each)))]);
  const steps: Step[] = [];
  for (const name of reached) {
    const step = flow.steps.get(name);
    if (!step) continue;
    steps.push(step);
    for (const next of gotos(actionsOfStep(step))) reached.add(next);
  }
  return steps;
});

/** The actions that can run: those of steps that nothing leads to are left out. */
export const liveActions = derived((agent: Agent): Action[] => {
  const live = new Set(reachableSteps(agent));
  const dead = new Set(
    [...(agent.flow?.steps.values() ?? [])].filter((step) => !live.has(step)).flatMap(actionsOfStep),
  );
  return actionsOf(agent).filter((action) => !dead.has(action));
});

/** Whether the agent's own rules can finish it. */
export const canComplete = (agent: Agent): boolean =>
  agent.completions.length > 0 ||
  liveActions(agent).some((action) => completes(action, agent.flow)) ||
  (agent.escalation?.onHumanComplete.some(({ action }) => action === 'complete') ?? false);

/** Whether a desk that the agent escalates to ends the conversation. */
export function endsAtDesk({ settings }: Program, { escalation }: Agent): boolean {
  const usual = settings.escalation;
  const routes = escalation?.routes ?? (escalation && !escalation.pauses ? [undefined] : []);
  return routes.some(
    (route) => (route?.connection ?? usual.connection) && (route?.postAgent ?? usual.post_agent) !== 'return',
  );
}
