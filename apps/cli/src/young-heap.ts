/**
 * V8's young generation grows to 64 MB under load, and half of that serves as fast. Only the command line can say so,
 * so the process starts again in place, with the same id and standard streams.
 */
export function limitYoungHeap(): void {
  const { execPath, execArgv, argv, env, platform, channel } = process;
  // An operator's own options for Node stand, and some cannot be given twice.
  const isChosen = execArgv.length > 0 || /semi.space|permission/.test(env['NODE_OPTIONS'] ?? '');
  // Windows cannot, and a process manager's channel would be lost.
  if (isChosen || platform === 'win32' || channel) return;
  process.execve?.(execPath, [execPath, '--max-semi-space-size=16', ...argv.slice(1)]);
}
