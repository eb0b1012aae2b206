import { z } from 'zod';

export const MAX_MESSAGE_LENGTH = 16_000;
const MAX_VALUES_BYTES = 64 * 1024;
const MAX_VALUES_DEPTH = 16;

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

const isShallow = (value: unknown, depth: number): boolean =>
  typeof value !== 'object' ||
  value === null ||
  (depth > 0 && Object.values(value).every((member) => isShallow(member, depth - 1)));

/** Named values from a caller. They arrive as parsed JSON, so only their size needs checking. */
export const JsonValues = z
  .record(z.string(), z.unknown())
  .refine((values) => isShallow(values, MAX_VALUES_DEPTH), {
    error: `expected at most ${MAX_VALUES_DEPTH} levels of nesting`,
    abort: true,
  })
  .refine(
    (values) => JSON.stringify(values).length <= MAX_VALUES_BYTES,
    'expected at most 64 KB of JSON',
  ) as z.ZodType<Record<string, Json>, Record<string, Json>>;

export const MessageText = z
  .string()
  .max(MAX_MESSAGE_LENGTH)
  .regex(/\S/, 'expected a message that is not empty');

export const Instant = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], {
    error: 'expected a date or a time, such as 2030-01-07 or 2030-01-07T09:00:00Z',
  })
  .transform((text) => Date.parse(text));

export const Paging = z.object({
  limit: z.coerce.number().int().min(1).max(200).default(50),
  offset: z.coerce.number().int().min(0).max(100_000).default(0),
});
export type Paging = z.infer<typeof Paging>;

export const Success = z.object({ success: z.literal(true) });
export type Success = z.infer<typeof Success>;

const Pagination = z.object({ total: z.number(), offset: z.number(), limit: z.number() });

/** Clients read paging from the top level or from `pagination`, so a list has both. */
export const Page = Success.extend({ ...Pagination.shape, pagination: Pagination });
