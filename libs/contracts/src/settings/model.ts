import { z } from 'zod';
import { Duration, SECOND } from '../duration';

const endpoint = {
  provider: z.enum(['openai', 'anthropic', 'openai-compatible']),
  name: z.string().min(1).describe("The model's name, as its provider spells it."),
  base_url: z
    .string()
    .regex(/^(https?:\/\/\S+|\$\{\w+\}\S*)$/, 'expected an address that starts with http:// or https://')
    .optional(),
  api_key: z.string().optional().describe('Write "${NAME}", so that the key is not stored with the project.'),
};

const hasAddress = [
  ({ provider, base_url }: { provider: string; base_url?: string }) =>
    provider !== 'openai-compatible' || base_url !== undefined,
  { path: ['base_url'] as string[], error: 'an openai-compatible model needs the address of its server' },
] as const;

/** One model on one server. */
export const ModelEndpoint = z.strictObject(endpoint).refine(...hasAddress);
export type ModelEndpoint = z.infer<typeof ModelEndpoint>;

export const ModelSettings = z
  .strictObject({
    ...endpoint,
    fallback: ModelEndpoint.optional().describe('Asked when the first model fails.'),
    timeout: Duration.default(30 * SECOND).describe('How long one model has for a call, retries included.'),
    retries: z.int().min(0).max(5).default(2),
  })
  .refine(...hasAddress);
export type ModelSettings = z.infer<typeof ModelSettings>;
