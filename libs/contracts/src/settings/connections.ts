import { z } from 'zod';
import { Duration, MINUTE, SECOND } from '../duration';

const readsEnvironment = (text: string): boolean => text.includes('${');

export const Text = z.string().trim().min(1, 'expected some text, or ${NAME} to read the environment');
export const Address = Text.refine(
  (text) => readsEnvironment(text) || z.url({ protocol: /^https?$/ }).safeParse(text).success,
  'expected an address that starts with https:// or http://',
);
const NumericId = z
  .union([z.int().nonnegative().transform(String), Text], { error: 'expected a number' })
  .refine((text) => readsEnvironment(text) || /^\d+$/.test(text), 'expected a number');

const outside = {
  give_up_after: Duration.default(2 * MINUTE).describe(
    'How long a delivery is retried before the conversation goes back to the agent.',
  ),
};
const pollEvery = (usual: number): z.ZodDefault<typeof Duration> =>
  Duration.default(usual).describe('How often an open transfer is read, to catch lost callbacks.');

const BuiltinConnection = z.strictObject({ type: z.literal('builtin') });

const WebhookConnection = z.strictObject({
  type: z.literal('webhook'),
  url: Address,
  secret: Text.describe('Signs what goes both ways.'),
  ...outside,
});

const ChatwootConnection = z.strictObject({
  type: z.literal('chatwoot'),
  url: Address,
  account_id: NumericId,
  inbox_id: NumericId,
  token: Text.describe("A user's access token."),
  secret: Text.describe("The inbox's webhook secret."),
  teams: z.record(z.string(), NumericId).default({}).describe('The team for each queue.'),
  poll_every: pollEvery(15 * SECOND),
  ...outside,
});

const ZendeskConnection = z.strictObject({
  type: z.literal('zendesk'),
  url: Address,
  app_id: Text,
  key_id: Text,
  key_secret: Text,
  secret: Text.describe("The webhook's secret."),
  integration: Text.default('handback').describe('Our name on the switchboard.'),
  groups: z.record(z.string(), NumericId).default({}).describe('The group for each queue.'),
  fields: z.record(z.string(), NumericId).default({}).describe('The ticket field for each metadata key.'),
  poll_every: pollEvery(MINUTE),
  ...outside,
});

const SlackConnection = z.strictObject({
  type: z.literal('slack'),
  url: Address.default('https://slack.com/api'),
  token: Text.describe('The bot token.'),
  secret: Text.describe("The app's signing secret."),
  channel: Text.describe('The id of the channel for queues that have none of their own.'),
  channels: z.record(z.string(), Text).default({}).describe('The channel id for each queue.'),
  reply_prefix: Text.default('!r').describe('Only a reply that starts with this reaches the customer.'),
  users: z
    .array(Text)
    .min(1)
    .optional()
    .describe('The ids of those who may reply and decide. The default is everyone in the channel.'),
  poll_every: pollEvery(MINUTE),
  ...outside,
});

export const Connection = z.discriminatedUnion(
  'type',
  [BuiltinConnection, WebhookConnection, ChatwootConnection, ZendeskConnection, SlackConnection],
  { error: 'expected a type: builtin, webhook, chatwoot, zendesk or slack' },
);
export type Connection = z.infer<typeof Connection>;
export type ConnectionOf<Type extends Connection['type']> = Extract<Connection, { type: Type }>;

/** The desks that routes can name. With none, the built-in desk serves every name. */
export const Connections = z.record(z.string().min(1).max(128), Connection).default({});
