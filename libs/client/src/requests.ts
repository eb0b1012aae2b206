import type { z } from 'zod';

/** A body as it is sent, before the server applies defaults and reads durations. */
export type Body<Schema extends z.ZodType> = NonNullable<z.input<Schema>>;

/** The same for a query, whose paging the server coerces from text. */
export type Params<Schema extends z.ZodType> = {
  [Name in keyof z.input<Schema>]: Name extends 'limit' | 'offset' ? number : z.input<Schema>[Name];
};
