import type { Redis } from 'ioredis';

const PING_EVERY_MS = 1000;
const MAX_UNANSWERED = 3;

/**
 * Breaks a connection that has gone silent, so that its commands fail and readiness does too. It counts ticks, where
 * ioredis's own timeouts count time and would take a stall of this process for Redis's.
 */
export function watch(redis: Redis): Redis {
  let unanswered = 0;
  const answered = (): void => void (unanswered = 0);
  const ticker = setInterval(() => {
    if (redis.status !== 'ready' && redis.status !== 'connect') answered();
    else if (unanswered++ === MAX_UNANSWERED) {
      answered();
      redis.stream.destroy(new Error(`It did not answer for ${MAX_UNANSWERED} seconds.`));
    } else if (redis.status === 'ready') redis.ping().then(answered, answered);
  }, PING_EVERY_MS).unref();
  return redis.on('ready', answered).once('end', () => clearInterval(ticker));
}
