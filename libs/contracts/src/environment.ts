import { z } from 'zod';
import { DAY, Duration, SECOND } from './duration';

export const Amount = z.coerce.number({ error: 'expected a whole number' }).int().positive();

/** It is trimmed, since one that is read from a file ends in a line break. */
export const Secret = z
  .string()
  .trim()
  .min(16, 'expected at least 16 characters. Make it with: openssl rand -hex 32');

/** Loopback and the private ranges, where a proxy in front of Handback usually is. */
const NEARBY = '127.0.0.0/8, 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, ::1, fc00::/7';

const Addresses = z
  .string()
  .transform((list) => (list === 'none' ? [] : list.split(',').map((each) => each.trim())))
  .pipe(
    z.array(
      z
        .union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], {
          error: 'expected "none", or addresses and ranges such as 10.0.0.0/8 with commas between',
        })
        .refine(
          (range) => !range.endsWith('/0'),
          'a range of every address would let visitors name their own',
        ),
    ),
  );

/** What an operator sets. With both URLs Handback runs as a cluster; with neither, embedded. */
export const Environment = z
  .object({
    REDIS_URL: z.url({ protocol: /^rediss?$/ }).optional(),
    AMQP_URL: z.url({ protocol: /^amqps?$/ }).optional(),
    HANDBACK_NAMESPACE: z
      .string()
      .regex(/^[\w.-]+$/, 'expected letters, digits, dots and dashes')
      .default('handback'),
    HANDBACK_API_KEY: Secret.optional(),
    /** A key that can only read `/metrics`. Unlike a stored key, it works while the store is down. */
    HANDBACK_METRICS_KEY: Secret.optional(),
    HANDBACK_SECRET: Secret.optional(),
    HANDBACK_DELEGATE_TIMEOUT: Duration.default(30 * SECOND),
    /** Where remote agents reach the router. */
    HANDBACK_PUBLIC_URL: z.url({ protocol: /^https?$/ }).optional(),
    HANDBACK_REMOTE_MAX_WAIT: Duration.default(DAY),
    /** These four count within one process. A rate is in requests a second. */
    HANDBACK_KEY_RATE: Amount.default(20_000),
    HANDBACK_TOKEN_RATE: Amount.default(10),
    HANDBACK_MAX_TURNS: Amount.default(10_000),
    HANDBACK_MAX_STREAMS: Amount.default(10_000),
    /** Those whose `X-Forwarded-For` is believed. */
    HANDBACK_TRUSTED_PROXIES: Addresses.prefault(NEARBY),
    HANDBACK_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  })
  .refine(
    (env) => !env.REDIS_URL === !env.AMQP_URL,
    'set both REDIS_URL and AMQP_URL for a cluster, or neither to run embedded',
  );
export type Environment = z.infer<typeof Environment>;
