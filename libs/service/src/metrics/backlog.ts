import { SECOND, TRANSFER } from '@handback/contracts';
import {
  CONNECTOR_ACTION,
  DELEGATE,
  MEMORY,
  NOTIFICATION,
  openKey,
  readField,
  SESSION,
  type Runtime,
} from '@handback/runtime';
import { Gauge, type Registry } from 'prom-client';

const KINDS = [SESSION, DELEGATE, TRANSFER, NOTIFICATION, MEMORY, CONNECTOR_ACTION];

/** What waits in the store. Every process reports it, so a service with no copy left still shows its lag. */
export class BacklogMetrics {
  private readonly gauges: Record<'lag' | 'open' | 'atRisk' | 'breached', Gauge>;

  constructor(
    private readonly runtime: Runtime,
    registry: Registry,
  ) {
    const gauge = (name: string, label: string, help: string): Gauge =>
      new Gauge({ name, help, labelNames: [label], registers: [registry] });
    this.gauges = {
      lag: gauge('handback_due_lag_seconds', 'kind', 'How long the oldest unclaimed work has been due.'),
      open: gauge('handback_tasks_open', 'project', 'Open tasks.'),
      atRisk: gauge('handback_tasks_at_risk', 'project', 'Open tasks that are near a target.'),
      breached: gauge('handback_tasks_breached', 'project', 'Open tasks that have missed a target.'),
    };
  }

  private async readLag(kind: string): Promise<void> {
    const now = this.runtime.now();
    const [oldest] = await this.runtime.store.due(kind, now, 1);
    this.gauges.lag.set({ kind }, (now - (oldest?.score ?? now)) / SECOND);
  }

  private async readTasks(project: string): Promise<void> {
    const counted = Object.entries(await this.runtime.store.counters(openKey(project)));
    const total = (standing?: string): number =>
      counted
        .filter(([field]) => !standing || readField(field).name === standing)
        .reduce((sum, [, amount]) => sum + amount, 0);
    this.gauges.open.set({ project }, total());
    this.gauges.atRisk.set({ project }, total('at_risk'));
    this.gauges.breached.set({ project }, total('breached'));
  }

  async read(projects: string[]): Promise<void> {
    await Promise.all([
      ...KINDS.map((kind) => this.readLag(kind)),
      ...projects.map((id) => this.readTasks(id)),
    ]);
  }

  /** An old figure must not pass for a current one. */
  forget(): void {
    for (const gauge of Object.values(this.gauges)) gauge.reset();
  }
}
