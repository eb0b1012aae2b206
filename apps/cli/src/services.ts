import { didYouMean } from '@handback/language';
import type { Type } from '@nestjs/common';
import { UsageError } from './usage-error';

/** Each service by its folder's name. A process loads only those that it hosts. */
const SERVICES = new Map<string, () => Promise<Type>>([
  ['router', async () => (await import('@handback/router')).RouterModule],
  ['executor', async () => (await import('@handback/executor')).ExecutorModule],
  ['delegate-worker', async () => (await import('@handback/delegate-worker')).DelegateWorkerModule],
  ['escalation', async () => (await import('@handback/escalation')).EscalationModule],
  ['desk-connector', async () => (await import('@handback/desk-connector')).DeskConnectorModule],
]);

export const SERVICE_NAMES = [...SERVICES.keys()];

export function loadService(name: string): Promise<Type> {
  const load = SERVICES.get(name);
  if (!load)
    throw new UsageError(
      `"${name}" is not a service. ${didYouMean(name, SERVICE_NAMES) ?? `Choose from: ${SERVICE_NAMES.join(', ')}.`}`,
    );
  return load();
}
