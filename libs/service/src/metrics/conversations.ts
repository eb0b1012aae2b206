import { SECOND, TaskEventType } from '@handback/contracts';
import type { TaskNews, Traced } from '@handback/engine';
import { delegateOutcome, refOf, taskTallies, type CommittedTurn, type Runtime } from '@handback/runtime';
import { Histogram, type Registry } from 'prom-client';
import { Count } from './counts';

const INPUTS = ['message', 'open', 'timer', 'task', 'desk', 'reset', 'remote_callback', 'connector_result'];
const OUTCOMES = ['success', 'failure'];
const TARGET_OUTCOMES = ['met', 'missed'];
const TASK_EVENTS = TaskEventType.options.map((type) => type.replace('task.', ''));
const BUCKETS = [0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

/** Each is `handback_<name>_total`, with its label and the label's values. */
const COUNTS = {
  turns: ['Turns committed.', 'input', INPUTS],
  sessions_started: ['Sessions started.'],
  sessions_ended: ['Sessions ended.', 'status', ['completed', 'escalated', 'abandoned', 'ended']],
  turn_errors: ['Errors within turns, such as a loop limit or a model that failed.'],
  handoffs: ['Attempts to hand off.', 'outcome', [...OUTCOMES, 'rejected', 'timeout']],
  returns: ['Returns from a child to its waiting parent.', 'how', ['finished', 'early']],
  delegates: ['Delegates finished.', 'outcome', [...OUTCOMES, 'timeout']],
  memory_errors: ['Values that could not be written to a variable or to memory.'],
  tool_calls: ['Tool calls.', 'outcome', OUTCOMES],
  model_calls: ['Requests to models.', 'outcome', OUTCOMES],
  model_tokens: ['Tokens that models counted.', 'direction', ['input', 'output']],
  task_events: ['What happened to tasks.', 'event', TASK_EVENTS],
  sla_first_responses: ['First-response targets settled.', 'outcome', TARGET_OUTCOMES],
  sla_resolutions: ['Resolution targets settled.', 'outcome', TARGET_OUTCOMES],
  transfer_failures: ['Transfers that reached no person.'],
  deliveries: [
    'Attempts to send to a desk, a webhook or the exchange.',
    'outcome',
    ['delivered', 'retried', 'given_up'],
  ],
} satisfies Record<string, [help: string, label?: string, values?: string[]]>;

/** Counts what this process commits. It reads the turn's record, so a turn that is run again counts once. */
export class ConversationMetrics {
  private readonly counts: Record<keyof typeof COUNTS, Count>;
  private readonly duration: Histogram;

  constructor(
    private readonly runtime: Runtime,
    registry: Registry,
  ) {
    this.counts = Object.fromEntries(
      Object.entries<[string, string?, string[]?]>(COUNTS).map(([name, rest]) => [
        name,
        new Count(registry, `handback_${name}_total`, ...rest),
      ]),
    ) as typeof this.counts;
    this.duration = new Histogram({
      name: 'handback_turn_duration_seconds',
      help: "From accepting a customer's message to committing its reply.",
      labelNames: ['project'],
      buckets: BUCKETS,
      registers: [registry],
    });
    runtime.news
      .on('turn', (turn) => this.onTurn(turn))
      .on('delivery', (runId, outcome) => this.counts.deliveries.add(refOf(runId).projectId, outcome));
  }

  startAtZero(project: string): void {
    for (const count of Object.values(this.counts)) count.startAtZero(project);
  }

  private onTurn(turn: CommittedTurn): void {
    const { counts } = this;
    const { input, record, outbox, ended } = turn;
    const { projectId: project, status } = turn.stored.session;
    counts.turns.add(project, input);
    if (input === 'message')
      this.duration.observe({ project }, Math.max(0, this.runtime.now() - record.at) / SECOND);
    if (record.seq === 1) counts.sessions_started.add(project);
    if (ended) counts.sessions_ended.add(project, status);
    for (const event of record.traced) this.onTraced(project, event);
    for (const outgoing of outbox) if (outgoing.to === 'task') this.onTask(project, outgoing, turn);
  }

  private onTraced(project: string, { type, data }: Traced): void {
    const { counts } = this;
    switch (type) {
      case 'error':
        return counts.turn_errors.add(project);
      case 'handoff_completed':
        return counts.handoffs.add(project, data['outcome']);
      case 'handoff_return_handler':
        return counts.returns.add(project, 'finished');
      case 'return_to_parent':
        return counts.returns.add(project, 'early');
      case 'delegate_complete':
        return counts.delegates.add(project, delegateOutcome(data));
      case 'memory_error':
        return counts.memory_errors.add(project);
      case 'tool_call':
        return counts.tool_calls.add(project, data['success'] ? 'success' : 'failure');
      case 'agent_transfer.transfer_failed':
        return counts.transfer_failures.add(project);
      case 'llm_call':
        counts.model_tokens.add(project, 'input', Math.max(0, Number(data['inputTokens']) || 0));
        counts.model_tokens.add(project, 'output', Math.max(0, Number(data['outputTokens']) || 0));
        return counts.model_calls.add(project, data['success'] ? 'success' : 'failure');
    }
  }

  private onTask(project: string, news: TaskNews, { program, runId }: CommittedTurn): void {
    const { counts } = this;
    if (TASK_EVENTS.includes(news.change)) counts.task_events.add(project, news.change);
    this.runtime.log.info({ runId, taskId: news.task.id, change: news.change }, 'A task changed');
    for (const { name } of taskTallies(program.settings, news)) {
      const [target, outcome = ''] = name.split('.');
      if (TARGET_OUTCOMES.includes(outcome))
        (target === 'resolution' ? counts.sla_resolutions : counts.sla_first_responses).add(project, outcome);
    }
  }
}
