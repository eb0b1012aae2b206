import type { Agent } from '../agent';
import type { Report } from '../diagnostic';
import type { Program } from '../program';
import { checkGrant } from './memory';

export function checkAccess(_: Program, agent: Agent, report: Report): void {
  const entries = [...agent.routes];
  for (const grant of entries.flatMap(({ grants }) => grants ?? [])) checkGrant(agent, grant, report);
  for (const list of [agent.routes]) {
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
  if (agent.routes.length && entries.every(({ enabledWhen }) => enabledWhen)) {
    report.warn(
      'ENABLED_WHEN_ALL_DISABLED_RISK',
      agent.name.range,
      `Every route of ${agent.name.text} can be switched off at once.`,
      'Keep one route with no ENABLED_WHEN.',
    );
  }
}
