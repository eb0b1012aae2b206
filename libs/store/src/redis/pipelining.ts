import type { Redis } from 'ioredis';

/**
 * Sends a tick's commands in one write. ioredis's own auto-pipelining holds them back until the last batch is answered,
 * and keeps each batch alive long enough for it to reach V8's old generation.
 */
export function pipelined(redis: Redis): Redis {
  const send = redis.sendCommand.bind(redis);
  redis.sendCommand = (command, pipeline) => {
    const { stream, status } = redis;
    if (status === 'ready' && !stream.writableCorked) {
      stream.cork();
      setImmediate(() => stream.uncork());
    }
    return send(command, pipeline);
  };
  return redis;
}
