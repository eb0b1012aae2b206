import { Counter, type Registry } from 'prom-client';

/** A counter by project and by one more label, whose values are fixed here. So no input can add a series. */
export class Count {
  /** By project, then by value. prom-client checks and hashes the labels at each increment, so it gets these at a scrape. */
  private readonly totals = new Map<string, Map<string, number>>();

  constructor(
    registry: Registry,
    name: string,
    help: string,
    private readonly label?: string,
    private readonly values: readonly string[] = [],
  ) {
    const { totals } = this;
    new Counter({
      name,
      help,
      labelNames: label ? ['project', label] : ['project'],
      registers: [registry],
      collect() {
        this.reset();
        for (const [project, amounts] of totals)
          for (const [value, amount] of amounts)
            this.inc(label ? { project, [label]: value } : { project }, amount);
      },
    });
  }

  add(project: string, value?: unknown, amount = 1): void {
    const known = this.values.includes(value as string) ? (value as string) : 'other';
    const amounts = this.totals.getOrInsertComputed(project, () => new Map());
    amounts.set(known, (amounts.get(known) ?? 0) + amount);
  }

  /** Prometheus sees no increase in a series that first appears at 1. */
  startAtZero(project: string): void {
    for (const value of this.label ? this.values : [undefined]) this.add(project, value, 0);
  }
}
