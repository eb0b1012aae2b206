import { ErrorBody, type ErrorCode } from '@handback/contracts';
import { isFailure, type Result, type RunKind } from '@handback/runner';
import { MEMORY, SESSION, type Runtime } from '@handback/runtime';
import { collectDefaultMetrics, Counter, Gauge, Registry } from 'prom-client';
import { BacklogMetrics } from './backlog';
import { ConversationMetrics } from './conversations';

/** Gauges of prom-client's that are named like counters, which promtool refuses. */
const MISNAMED = ['handles', 'requests', 'resources'].map((what) => `handback_nodejs_active_${what}_total`);

function onCommit<State>(result: Result<State>, action: () => void): Result<State> {
  return {
    ...result,
    afterCommit() {
      result.afterCommit?.();
      action();
    },
  };
}

/** All the metrics of one process. */
export class Metrics {
  readonly registry = new Registry();
  private readonly conversations: ConversationMetrics;
  private readonly backlog: BacklogMetrics;
  private readonly refused = this.counter(
    'handback_http_errors_total',
    'code',
    'Requests refused or failed.',
  );
  private readonly failed = this.counter(
    'handback_inputs_failed_total',
    'kind',
    'Attempts at an input that threw.',
  );
  private readonly setAside = this.counter('handback_inputs_set_aside_total', 'kind', 'Inputs given up on.');
  private readonly up = this.gauge('handback_connection_up', 'to', '1 while the connection is up.');
  private readonly inHand = this.gauge('handback_in_hand', 'what', 'What this process is holding now.');

  constructor(private readonly runtime: Runtime) {
    const { registry } = this;
    this.conversations = new ConversationMetrics(runtime, registry);
    this.backlog = new BacklogMetrics(runtime, registry);
    for (const code of ErrorBody.shape.error.shape.code.options) this.refused.inc({ code }, 0);
    collectDefaultMetrics({ register: registry, prefix: 'handback_' });
    for (const name of MISNAMED) registry.removeSingleMetric(name);
  }

  private counter(name: string, label: string, help: string): Counter {
    return new Counter({ name, help, labelNames: [label], registers: [this.registry] });
  }

  private gauge(name: string, label: string, help: string): Gauge {
    return new Gauge({ name, help, labelNames: [label], registers: [this.registry] });
  }

  countRefusal(code: ErrorCode): void {
    this.refused.inc({ code });
  }

  /** The same kind of run, with its inputs counted and logged. */
  watch<State, Input>(run: RunKind<State, Input>): RunKind<State, Input> {
    const { kind } = run;
    const { log, environment } = this.runtime;
    const level = kind === SESSION || kind === MEMORY ? 'debug' : 'info';
    const isLogged = level === 'info' || environment.HANDBACK_LOG_LEVEL === 'debug';
    for (const counter of [this.failed, this.setAside]) counter.inc({ kind }, 0);
    return {
      ...run,
      handle: (work) =>
        run.handle(work).then(
          (result) =>
            // A desk is polled, so a run's own wake-ups would drown the rest.
            isLogged && work.input !== undefined
              ? onCommit(result, () =>
                  log[level]?.({ kind, runId: work.runId, seq: work.seq }, 'An input was handled'),
                )
              : result,
          (error: unknown) => {
            if (isFailure(error)) this.failed.inc({ kind });
            throw error;
          },
        ),
      setAside: async (work, reason) =>
        onCommit(await run.setAside(work, reason), () => this.setAside.inc({ kind })),
    };
  }

  /** It answers while the store is down too, without the figures that come from there. */
  async text(eventStreams: number): Promise<string> {
    const { store, bus, projects, runners, sessions } = this.runtime;
    this.up.set({ to: 'store' }, Number(store.isUp()));
    this.up.set({ to: 'broker' }, Number(bus.isUp()));
    this.inHand.set(
      { what: 'runs' },
      runners.reduce((sum, { load }) => sum + load, 0),
    );
    this.inHand.set({ what: 'waiting_requests' }, sessions.waiting);
    this.inHand.set({ what: 'event_streams' }, eventStreams);
    try {
      const ids = await projects.ids();
      if (runners.length) for (const id of ids) this.conversations.startAtZero(id);
      await this.backlog.read(ids);
    } catch {
      this.backlog.forget();
      this.up.set({ to: 'store' }, 0);
    }
    return this.registry.metrics();
  }
}
