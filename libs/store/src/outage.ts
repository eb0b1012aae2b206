/** The replies with which Redis turns a command away for now: it is full, starting, failing over or unable to save. */
const TURNED_AWAY = /^(OOM|LOADING|READONLY|MISCONF|BUSY|NOREPLICAS|MASTERDOWN|CLUSTERDOWN|TRYAGAIN) /;
/** SQLite's results when another process holds the file, or its disk fails or is full. */
const SQLITE_RESULTS: Record<number, string> = { 5: 'BUSY', 10: 'IOERR', 13: 'FULL' };

/** Why a store that is connected refused the call, if for a reason of its own that a later try may not meet. */
export function outageOf(error: unknown): string | undefined {
  if (!Error.isError(error)) return undefined;
  if (error.name === 'ReplyError') return TURNED_AWAY.exec(error.message)?.[1];
  // The upper bits of a result only refine it.
  return 'errcode' in error ? SQLITE_RESULTS[Number(error.errcode) & 0xff] : undefined;
}
