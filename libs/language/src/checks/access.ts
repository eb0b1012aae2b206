import type { Agent } from '../agent';
import type { Report } from '../diagnostic';
import { actionsOfFlow } from '../flow/flow';
import type { Program } from '../program';
import { checkGrant } from './memory';

export function checkAccess(_: Program, agent: Agent, report: Report): void {
  const entries = [...agent.routes, ...agent.delegates];
  for (const grant of entries.flatMap(({ grants }) => grants ?? [])) checkGrant(agent, grant, report);
  for (const list of [agent.routes, agent.delegates]) {
    for (const { to, enabledWhen, when } of list) {
      // Entries with conditions of their own are still told apart by them.
      const isShadowed = list.some(
        (other) => other.to.text === to.text && !other.enabledWhen && other.when?.source === when?.source,
      );
      if (!enabledWhen || !isShadowed) continue;
      report.warn(
        'ENABLED_WHEN_SHADOWED_BY_UNCONDITIONAL_ENTRY',
        enabledWhen.range,
        `Another entry reaches ${to.text} with no ENABLED_WHEN, so this does not switch it off.`,
        'Give both entries the condition, or remove one.',
      );
    }
  }
  for (const action of actionsOfFlow(agent.flow)) {
    const routes =
      action.type === 'handoff' ? agent.routes.filter(({ to }) => to.text === action.to.text) : [];
    if (
      action.type !== 'handoff' ||
      !routes.length ||
      routes.some(({ enabledWhen, onFailure }) => !enabledWhen || onFailure)
    )
      continue;
    report.warn(
      'ENABLED_WHEN_AUTHORED_ROUTE_NO_FALLBACK',
      action.to.range,
      `While ${action.to.text} is switched off, the customer gets a stock notice here.`,
      'Give its route an ON_FAILURE.',
    );
  }
  if (agent.routes.length && entries.every(({ enabledWhen }) => enabledWhen)) {
    report.warn(
      'ENABLED_WHEN_ALL_DISABLED_RISK',
      agent.name.range,
      `Every route of ${agent.name.text} can be switched off at once.`,
      'Keep one route with no ENABLED_WHEN.',
    );
  }
}
