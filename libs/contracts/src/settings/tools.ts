import { z } from 'zod';
import { Duration } from '../duration';
import { oneOrMore } from '../one-or-more';

const Text = z.string().min(1);
const Texts = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));

export const AuthProfile = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('none') }),
  z.strictObject({ type: z.literal('bearer'), token: Text, header_name: Text.optional() }),
  z.strictObject({ type: z.literal('api_key'), api_key: Text, header_name: Text.optional() }),
  z.strictObject({
    type: z.literal('oauth2_client'),
    token_url: Text,
    client_id: Text,
    client_secret: Text,
    scopes: z.union([z.string(), z.array(z.string())]).optional(),
  }),
  z.strictObject({ type: z.literal('custom'), custom_headers: Texts }),
]);
export type AuthProfile = z.infer<typeof AuthProfile>;

export const McpServer = z.discriminatedUnion('transport', [
  z.strictObject({
    transport: z.literal('stdio'),
    command: Text,
    args: z.array(z.union([z.string(), z.number()]).transform(String)).optional(),
    env: Texts.optional(),
    cwd: Text.optional(),
  }),
  z.strictObject({
    transport: z.literal('http'),
    url: Text,
    headers: Texts.optional(),
    auth_profile: Text.optional(),
  }),
]);
export type McpServer = z.infer<typeof McpServer>;

const Sample = z
  .strictObject({
    when: z.record(z.string(), z.json()).optional().describe('The arguments that this sample is for.'),
    delay: Duration.optional(),
    result: z.json().optional(),
    error: z.strictObject({ code: Text.default('tool_error'), message: Text }).optional(),
  })
  .refine(
    ({ result, error }) => (result === undefined) !== (error === undefined),
    'give either result or error',
  );
export type Sample = z.infer<typeof Sample>;

/** The keys of `handback.yaml` that tools use. */
export const TOOL_SETTINGS = {
  config: Texts.default({}).describe('What {{config.NAME}} reads.'),
  auth_profiles: z.record(z.string(), AuthProfile).default({}),
  mcp_servers: z.record(z.string(), McpServer).default({}),
  tool_defaults: z
    .strictObject({
      base_url: Text.optional().describe('For a relative endpoint whose file names no base_url.'),
      max_response_bytes: z
        .int()
        .min(1)
        .max(16 * 1024 * 1024)
        .optional(),
    })
    .default({}),
  sample_results: z
    .record(z.string(), oneOrMore(Sample))
    .default({})
    .describe('Answers that stand in for a back end, by tool. The first that fits is used.'),
};
