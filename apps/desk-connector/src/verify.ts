import type { Connection } from '@handback/contracts';
import { fromEnvironment } from '@handback/tools';
import { DESKS } from './desks';

/** What is wrong with a connection, in words for its administrator. It opens no ticket. */
export async function problemsOf(connection: Connection, callbackPath: string): Promise<string[]> {
  try {
    const line = { connection: fromEnvironment(connection), ref: 'verify', again: false };
    return (await DESKS[connection.type]?.verify(line, callbackPath)) ?? [];
  } catch (error) {
    const { message, code, name } = error as NodeJS.ErrnoException;
    return [
      code || name === 'TimeoutError' ? `The desk cannot be reached at its url: ${message || code}` : message,
    ];
  }
}
