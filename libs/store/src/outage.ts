/** The replies with which Redis turns a command away for now: it is full, starting, failing over or unable to save. */
const TURNED_AWAY = /^(OOM|LOADING|READONLY|MISCONF|BUSY|NOREPLICAS|MASTERDOWN|CLUSTERDOWN|TRYAGAIN) /;

/** Whether a store that is connected refused the call for a reason of its own, which a later try may not meet. */
export const isOutage = (error: unknown): error is Error =>
  error instanceof Error && error.name === 'ReplyError' && TURNED_AWAY.test(error.message);
