import type { Environment } from '@handback/contracts';
import type { Log } from '@handback/runner';
import { refOf } from '@handback/runtime';
import { pino, type DestinationStream } from 'pino';

/** What another system answered goes on later lines of a message, since it may repeat the customer. A URL may hold a secret. */
const withoutContent = (text: string): string =>
  (text.split('\n', 1)[0] ?? '').replace(/(\w+:\/\/)(?:\S*@)?([^\s/?#]*)\S*/g, '$1$2');

/** A library's error carries its whole command or request, and its message may quote the data that it failed on. */
function errorFields(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { name, message, stack = '', code } = error as NodeJS.ErrnoException;
  return {
    type: name,
    code,
    message: withoutContent(message).replace(/["'].*/, '…'),
    stack: stack.replace(message, '').match(/(?<=^ +)at .*/gm),
  };
}

/** Every run of a session's has an id that starts with the session's, in whichever service it runs. */
function withSession(fields: Record<string, unknown>): Record<string, unknown> {
  if (typeof fields['runId'] !== 'string') return fields;
  const { projectId, sessionId } = refOf(fields['runId']);
  return { projectId, sessionId: sessionId.startsWith('s-') ? sessionId : undefined, ...fields };
}

/** One JSON object a line, with no secret and nothing that a customer wrote. */
export const jsonLog = (
  level: Environment['HANDBACK_LOG_LEVEL'],
  services: string[],
  destination?: DestinationStream,
): Log =>
  pino(
    {
      level,
      base: { services: services.join(), pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }), log: withSession },
      serializers: { err: errorFields, reason: withoutContent, msg: withoutContent },
    },
    destination,
  );
