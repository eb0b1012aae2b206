import { setFlagsFromString } from 'node:v8';

const FLAGS = [
  // On a large machine V8 lets the heap grow to four times what is live before it collects.
  '--heap-growing-percent=50',
  // A turn that waits for the store looks long-lived, and V8 would put the objects of every later one in its old generation.
  '--no-allocation-site-pretenuring',
  // V8 shrinks the heap after some quiet seconds, and drops optimised code with it. The next crowd is served at half speed.
  '--memory-reducer-delay-ms=600000',
  '--gc-memory-reducer-start-delay-ms=600000',
];

/**
 * V8's young generation grows to 64 MB under load, and half of that serves as fast. Only the command line can say so,
 * so the process starts again in place, with the same id and standard streams.
 */
function limitYoungHeap(): void {
  const { execPath, execArgv, argv, env, platform, channel } = process;
  // An operator's own options for Node stand, and some cannot be given twice.
  const isChosen = execArgv.length > 0 || /semi.space|permission/.test(env['NODE_OPTIONS'] ?? '');
  // Windows cannot, and a process manager's channel would be lost.
  if (isChosen || platform === 'win32' || channel) return;
  process.execve?.(execPath, [execPath, '--max-semi-space-size=16', ...argv.slice(1)]);
}

/** Suits V8 to a server. It comes before the services load, since their first collection sets the limit for the next. */
export function tuneV8(): void {
  limitYoungHeap();
  for (const flag of FLAGS) setFlagsFromString(flag);
}
