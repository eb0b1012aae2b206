import { z } from 'zod';
import { DAY, Duration } from '../duration';
import { oneOrMore } from '../one-or-more';
import { Priority } from '../api/tasks';
import { BusinessHours } from './business-hours';
import { Address, Text } from './connections';

export const TaskEventType = z.enum([
  'task.created',
  'task.warning',
  'task.breached',
  'task.raised',
  'task.expired',
  'task.resolved',
  'task.cancelled',
]);
export type TaskEventType = z.infer<typeof TaskEventType>;

const Name = z.string().trim().min(1).max(128);

const Level = z.strictObject({
  team: Name.optional().describe('The team that the task is assigned to on reaching this level.'),
  due: Duration.describe('How long this level has.'),
});

const Targets = z.strictObject({
  due: Duration.describe('The resolution target. A task that misses it is raised, or expires.'),
  first_response: Duration.optional().describe('How soon someone should take the task.'),
  warn_before: Duration.optional().describe('The default is a fifth of each target.'),
  levels: z.array(Level).max(20),
  business_hours: z
    .union([z.literal('always').transform(() => null), BusinessHours.nullable()])
    .optional()
    .describe('Only this time counts. The default is "always".'),
});

const Policy = Targets.partial().extend({
  queue: oneOrMore(Name).optional(),
  priority: oneOrMore(z.string().toLowerCase().pipe(Priority)).optional(),
});

const Webhook = z.strictObject({
  url: Address,
  secret: Text,
  events: oneOrMore(TaskEventType).optional().describe('The default is all of them.'),
});
export type SlaWebhook = z.infer<typeof Webhook>;

export const SlaSettings = Targets.extend({
  due: Targets.shape.due.default(DAY),
  levels: Targets.shape.levels.default([]),
  policies: z
    .array(Policy)
    .max(100)
    .default([])
    .describe('The first that matches a task replaces the settings that it names.'),
  webhooks: z.array(Webhook).max(10).default([]),
}).prefault({});
export type SlaSettings = z.infer<typeof SlaSettings>;
export type SlaTargets = z.infer<typeof Targets>;
