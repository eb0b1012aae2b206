import { Counter, type Registry } from 'prom-client';

/** A counter by project and by one more label, whose values are fixed here. So no input can add a series. */
export class Count {
  private readonly counter: Counter;

  constructor(
    registry: Registry,
    name: string,
    help: string,
    private readonly label?: string,
    private readonly values: readonly string[] = [],
  ) {
    const labelNames = label ? ['project', label] : ['project'];
    this.counter = new Counter({ name, help, labelNames, registers: [registry] });
  }

  add(project: string, value?: unknown, amount = 1): void {
    const { label, values } = this;
    const known = values.includes(value as string) ? (value as string) : 'other';
    this.counter.inc(label ? { project, [label]: known } : { project }, amount);
  }

  /** Prometheus sees no increase in a series that first appears at 1. */
  startAtZero(project: string): void {
    for (const value of this.label ? this.values : [undefined]) this.add(project, value, 0);
  }
}
