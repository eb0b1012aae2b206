import { z } from 'zod';
import { Duration } from '../duration';
import { ShortText } from '../names';
import { TaskEventType } from '../settings/sla';
import { HumanTask, Priority, Target, TaskQuery } from './tasks';
import { Instant, Paging, Success } from './values';

export const Interval = z.enum(['hour', 'day']);
export type Interval = z.infer<typeof Interval>;

const Filter = { queue: ShortText.optional(), priority: Priority.optional() };

export const SlaQuery = z
  .object({
    ...Filter,
    period: Duration.optional().describe('How far back from `to`. The default is 24h.'),
    from: Instant.optional(),
    to: Instant.optional().describe('Not included. The default is now.'),
    interval: Interval.optional().describe('The default is hour for up to the last 48 hours, else day.'),
  })
  .refine(
    ({ period, from }) => period === undefined || from === undefined,
    'expected period or from, not both',
  );
export type SlaQuery = z.infer<typeof SlaQuery>;

const Share = z.number().nullable().describe('From 0 to 1. Null when there is nothing to count.');
const Milliseconds = z.number().nullable();

const Attainment = z.object({ met: z.number(), missed: z.number(), rate: Share });
export type Attainment = z.infer<typeof Attainment>;

const Times = z.object({
  count: z.number(),
  mean: Milliseconds,
  p50: Milliseconds,
  p90: Milliseconds,
  p95: Milliseconds,
  p99: Milliseconds,
});
export type Times = z.infer<typeof Times>;

const Volume = z.object({
  created: z.number(),
  resolved: z.number(),
  expired: z.number(),
  cancelled: z.number(),
  raised: z.number(),
  breaches: z.number().describe('Tasks that missed a target for the first time.'),
});
export type Volume = z.infer<typeof Volume>;

export const TaskFigures = Volume.extend({
  open: z.number().describe('Now, whatever the period.'),
  atRisk: z.number().describe('Open now, warned, and with no target missed.'),
  breached: z.number().describe('Open now, with a target missed.'),
  attainment: Share,
  targets: z.object({ firstResponse: Attainment, resolution: Attainment }),
  waitMs: Times,
  resolutionMs: Times,
});
export type TaskFigures = z.infer<typeof TaskFigures>;

export const SlaFigures = TaskFigures.extend({
  from: z.string(),
  to: z.string(),
  interval: Interval,
  byQueue: z.array(TaskFigures.extend({ queue: z.string() })),
  byPriority: z.array(TaskFigures.extend({ priority: Priority })),
  series: z.array(Volume.extend({ at: z.string(), waitMs: Times, resolutionMs: Times })),
  conversations: z
    .object({
      finished: z.number(),
      withoutPerson: z.number(),
      timedOut: z.number(),
      withoutPersonRate: Share,
    })
    .describe('For the whole project.'),
  delegates: z
    .object({ calls: z.number(), failures: z.number(), timeouts: z.number() })
    .describe('For the whole project. A timeout is a failure too.'),
});
export type SlaFigures = z.infer<typeof SlaFigures>;

export const SlaReply = Success.extend({ data: SlaFigures });
export type SlaReply = z.infer<typeof SlaReply>;

export const StandingQuery = Paging.extend({ ...Filter, standing: z.enum(['at_risk', 'breached']) });
export type StandingQuery = z.infer<typeof StandingQuery>;

export const ExportQuery = TaskQuery.omit({
  limit: true,
  offset: true,
  cursor: true,
  closedSince: true,
}).extend({
  from: Instant.optional().describe('Created at or after.'),
  to: Instant.optional().describe('Created before.'),
});
export type ExportQuery = z.infer<typeof ExportQuery>;

/** The body of a webhook, and of a message on the exchange. */
export const TaskEvent = z.object({
  id: z.string().describe('The same on every delivery of this event.'),
  type: TaskEventType,
  timestamp: z.string().describe('When it happened, however late it is sent.'),
  projectId: z.string(),
  target: Target.optional().describe('What a warning or a breach is about.'),
  data: HumanTask.omit({ customerMessages: true }),
});
export type TaskEvent = z.infer<typeof TaskEvent>;
