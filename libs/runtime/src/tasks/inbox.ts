import {
  CLOSED_STATUSES,
  OPEN_STATUSES,
  Refusal,
  sessionOfTask,
  type EscalationReply,
  type HumanTask,
  type StandingQuery,
  type TaskQuery,
  type TaskStatus,
  type TransferQuery,
  type TransferRecord,
} from '@handback/contracts';
import { latestTask, taskView, transferView, type Task, type TaskCommand } from '@handback/engine';
import type { Scored, ScoreRange } from '@handback/store';
import type { Runtime } from '../runtime';
import type { SessionRef } from '../sessions/stored';
import { standingIndex, taskIndex, transferIndex, urgencyRange } from './listings';

/** A stretch of a list that has one order. */
interface Part extends ScoreRange {
  indexes: string[];
  descending?: boolean;
}

interface Found {
  task: Task;
  version: string;
}

/** Open tasks by urgency, then closed ones from the latest. */
function partsOf(
  projectId: string,
  { status, type = 'escalation', closedSince, ...filter }: TaskQuery,
): Part[] {
  const wanted = (statuses: readonly TaskStatus[], group: string): TaskStatus[] =>
    statuses.filter((each) => type === 'escalation' && [undefined, group, each].includes(status));
  const anyPriority = { ...filter, priority: undefined };
  return [
    {
      indexes: wanted(OPEN_STATUSES, 'open').map((each) => taskIndex(projectId, each, anyPriority)),
      ...urgencyRange(filter.priority),
    },
    {
      indexes: wanted(CLOSED_STATUSES, 'closed').map((each) => taskIndex(projectId, each, filter)),
      min: closedSince,
      descending: true,
    },
  ];
}

/** Reads tasks and transfers. Every change to one goes through its session's mailbox. */
export class Inbox {
  constructor(private readonly runtime: Runtime) {}

  private async find(projectId: string, taskId: string): Promise<Found | undefined> {
    const stored = await this.runtime.archive.find({ projectId, sessionId: sessionOfTask(taskId) });
    const task = stored?.session.tasks?.find(({ id }) => id === taskId);
    return stored && task && { task, version: stored.version };
  }

  private async findAll(projectId: string, page: Scored[]): Promise<Found[]> {
    const found = await Promise.all(page.map(({ member }) => this.find(projectId, member)));
    return found.filter((each) => each !== undefined);
  }

  private async transferOf(projectId: string, { task, version }: Found): Promise<TransferRecord | undefined> {
    const { transfer } = task;
    return (
      transfer && transferView(await this.runtime.projects.program(projectId, version), { ...task, transfer })
    );
  }

  async task(projectId: string, taskId: string): Promise<HumanTask> {
    const found = await this.find(projectId, taskId);
    if (!found) throw new Refusal('NOT_FOUND', 'Task not found');
    return taskView(found.task);
  }

  /** A session's latest escalation. */
  async escalation(ref: SessionRef): Promise<EscalationReply['data']> {
    const { session, version } = await this.runtime.archive.stored(ref);
    const task = latestTask(session);
    if (!task) throw new Refusal('NOT_FOUND', 'This session has no escalation.');
    return {
      ...taskView(task),
      taskId: task.id,
      transfer: await this.transferOf(ref.projectId, { task, version }),
    };
  }

  /** A cursor is a part, a score in it, and how many tasks with that very score have been given. */
  async tasks(
    projectId: string,
    query: TaskQuery,
  ): Promise<{ total: number; data: HumanTask[]; nextCursor?: string }> {
    const { store } = this.runtime;
    const parts = partsOf(projectId, query);
    const counts = await Promise.all(
      parts.map(({ indexes, min, max }) => store.count(indexes, { min, max })),
    );
    const [first = 0, from, given] = query.cursor?.split('_').map(Number) ?? [];
    const page: Scored[] = [];
    let offset = given ?? query.offset;
    let nextCursor: string | undefined;
    for (const [at, { indexes, ...order }] of parts.entries()) {
      const count = counts[at] ?? 0;
      const limit = query.limit - page.length;
      const bound = at === first && from !== undefined && { [order.descending ? 'max' : 'min']: from };
      if (at < first || !limit) continue;
      const found = offset < count ? await store.page(indexes, { ...order, ...bound, offset, limit }) : [];
      page.push(...found);
      const score = found[limit - 1]?.score;
      if (score !== undefined) {
        const earlier = await this.before(indexes, order, score, bound ? from : undefined);
        nextCursor = `${at}_${score}_${offset + limit - earlier}`;
      }
      offset = bound ? 0 : Math.max(0, offset - count);
    }
    const data = (await this.findAll(projectId, page)).map(({ task }) => taskView(task));
    return { total: counts.reduce((sum, count) => sum + count), data, nextCursor };
  }

  /** How many entries come before `score`, counting from `from` or from the start. Scores are whole numbers. */
  private before(
    indexes: string[],
    order: Omit<Part, 'indexes'>,
    score: number,
    from?: number,
  ): Promise<number> {
    const range = order.descending
      ? { min: score + 1, max: from }
      : { min: from ?? order.min, max: score - 1 };
    return this.runtime.store.count(indexes, range);
  }

  /** The open tasks that are at risk, or in breach, by urgency. */
  async byStanding(
    projectId: string,
    { standing, queue, priority, offset, limit }: StandingQuery,
  ): Promise<{ total: number; data: HumanTask[] }> {
    const { store } = this.runtime;
    const [indexes, range] = [[standingIndex(projectId, standing, queue)], urgencyRange(priority)];
    const [total, page] = await Promise.all([
      store.count(indexes, range),
      store.page(indexes, { ...range, offset, limit }),
    ]);
    return { total, data: (await this.findAll(projectId, page)).map(({ task }) => taskView(task)) };
  }

  /** The most urgent first, and then the one that has waited longest. */
  async transfers(
    projectId: string,
    { status, queue, offset, limit }: TransferQuery,
  ): Promise<{ total: number; data: TransferRecord[] }> {
    const { store } = this.runtime;
    const stages = status ? [status] : (['waiting', 'active'] as const);
    const indexes = stages.map((stage) => transferIndex(projectId, stage, queue));
    const [total, page] = await Promise.all([store.count(indexes), store.page(indexes, { offset, limit })]);
    const found = await this.findAll(projectId, page);
    const records = await Promise.all(found.map((each) => this.transferOf(projectId, each)));
    return { total, data: records.filter((record) => record !== undefined) };
  }

  /** Gives the task as the command left it. Without `taskId`, it is the session's latest. */
  async command(
    ref: SessionRef,
    taskId: string | undefined,
    command: TaskCommand,
    idempotencyKey?: string,
  ): Promise<HumanTask> {
    const { answer } = await this.runtime.sessions.send(
      ref,
      { type: 'task', taskId, command },
      { idempotencyKey },
    );
    return (answer as { data: HumanTask }).data;
  }
}
