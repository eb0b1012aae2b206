import type { Log } from '@handback/runner';

const complain = (fields: object, message: string): void => console.error(message, fields);

/** For commands whose output is for a person: only trouble is shown. */
export const terminalLog: Log = { info: () => undefined, warn: complain, error: complain };
