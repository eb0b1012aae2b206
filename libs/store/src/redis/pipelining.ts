import type { Redis } from 'ioredis';

/** Sends the commands of one tick in one write. ioredis's own auto-pipelining holds them back until the last ones are answered. */
export function pipelined(redis: Redis): Redis {
  const send = redis.sendCommand.bind(redis);
  redis.sendCommand = (command, pipeline) => {
    const { stream, status } = redis;
    if (status === 'ready' && !stream.writableCorked) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    // V8 makes a command's closures in its old generation, where they keep it alive until the next full collection.
    const empty = (): void => void (command.args = []);
    command.promise.then(empty, empty);
    return send(command, pipeline);
  };
  return redis;
}
