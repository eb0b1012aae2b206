import { z } from 'zod';

const EXPECTED = 'expected an origin with no path or wildcard, such as https://shop.example';

/** Kept as a browser sends it: in lower case, with no default port or final slash. */
const Origin = z
  .url({ protocol: /^https?$/, error: EXPECTED, abort: true })
  .regex(/^https?:\/\/[^/?#*@]+\/?$/i, { error: EXPECTED, abort: true })
  .transform((text) => new URL(text).origin);

export const WidgetSettings = z
  .strictObject({
    origins: z
      .array(Origin)
      .default([])
      .describe('The sites whose visitors may start a session with no key.'),
    starts_per_minute: z.int().min(1).default(30).describe('From one address, at each router.'),
  })
  .prefault({});
