import { z } from 'zod';
import { Priority } from '../api/tasks';
import { DAY, Duration, MINUTE } from '../duration';
import { ShortText } from '../names';
import { BusinessHours } from './business-hours';

const PostAgent = z.enum(['return', 'end']);

const OnRequest = z.strictObject(
  {
    connection: ShortText.optional(),
    queue: ShortText.optional(),
    skills: z.array(ShortText).default([]),
    priority: Priority.default('medium'),
    post_agent: PostAgent.optional(),
  },
  {
    error: ({ code }) =>
      code === 'invalid_type' ? 'expected a route, such as { queue: general }' : undefined,
  },
);

const Staffing = z.strictObject({
  pickup_within: Duration.describe('How long a transfer waits for someone to take it.'),
  reply_within: Duration.describe('How long a customer waits for the person who has taken it.'),
  hours: BusinessHours.optional().describe('When the desk is open. The default is always.'),
});
export type Staffing = z.infer<typeof Staffing>;

export const EscalationSettings = Staffing.extend({
  connection: ShortText.optional().describe('For a route that names none.'),
  queue: ShortText.default('default'),
  priority: z.int().default(5),
  post_agent: PostAgent.optional().describe('The default is end.'),
  on_request: z
    .union([
      z
        .boolean()
        .nullable()
        .transform((isOn) => (isOn ? OnRequest.parse({}) : undefined)),
      OnRequest,
    ])
    .optional()
    .describe('Where a customer who asks for a person goes.'),
  pickup_within: Staffing.shape.pickup_within.default(15 * MINUTE),
  reply_within: Staffing.shape.reply_within.default(30 * MINUTE),
  abandon_after: Duration.default(DAY).describe('How long a person waits for the customer.'),
  queues: z
    .record(z.string(), Staffing.partial())
    .default({})
    .describe('Other hours and limits for single queues.'),
  sign_offs: z.array(ShortText).optional().describe('Replaces the built-in ones.'),
  survey: z
    .strictObject({ question: z.string().min(1).optional(), expires_after: Duration.optional() })
    .optional()
    .describe('Asks for a score after every transfer.'),
}).prefault({});
export type EscalationSettings = z.infer<typeof EscalationSettings>;
