const OPTION = '--max-semi-space-size';

/**
 * V8's young generation grows to 64 MB under load, and half of that serves as fast. Only the command line can say so,
 * so the process starts again in place, with the same id and standard streams.
 */
export function limitYoungHeap(): void {
  const { execPath, execArgv, argv, env, platform, channel } = process;
  const isChosen = [...execArgv, env['NODE_OPTIONS']].join().replaceAll('_', '-').includes(OPTION);
  // Windows cannot, and a process manager's channel would be lost.
  if (isChosen || platform === 'win32' || channel) return;
  process.execve?.(execPath, [execPath, `${OPTION}=16`, ...execArgv, ...argv.slice(1)]);
}
