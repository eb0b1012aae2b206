import { Refusal, SECOND, TRANSFER, transferRunId, type Connection } from '@handback/contracts';
import { deliver } from '@handback/runner';
import { connectionKey, linkKey, runIdOf, Runtime, type TransferInput } from '@handback/runtime';
import { fromEnvironment, MissingVariable } from '@handback/tools';
import { Inject, Injectable } from '@nestjs/common';
import { ZodError } from 'zod';
import type { Callback, Notice } from './desk';
import { DESKS } from './desks';

const MAX_WAITING = 1000;

/** Turns desks' callbacks into inputs of their transfers. A callback is stored before it is answered. */
@Injectable()
export class Callbacks {
  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  /** The current version decides, so that a changed secret holds at once. */
  private async connectionOf(projectId: string, name: string): Promise<Connection | undefined> {
    const { projects, store } = this.runtime;
    const within = async (version?: string): Promise<Connection | undefined> => {
      const connections = version ? (await projects.program(projectId, version)).settings.connections : {};
      return Object.hasOwn(connections, name) ? connections[name] : undefined;
    };
    const key = connectionKey(projectId, name);
    return fromEnvironment(
      (await within(await projects.current(projectId))) ?? (await within(await store.get(key, key))),
    );
  }

  private async runOf(projectId: string, name: string, notice: Notice): Promise<string | undefined> {
    if ('id' in notice) {
      const key = linkKey(projectId, name, notice.id);
      return this.runtime.store.get(key, key);
    }
    const [, sessionId, transferId] = /^([\w-]+)-(t\d+)$/.exec(notice.ref) ?? [];
    return sessionId && transferId && transferRunId(runIdOf({ projectId, sessionId }), transferId);
  }

  private async forward(projectId: string, connection: string, notice: Notice): Promise<void> {
    const id = await this.runOf(projectId, connection, notice);
    const input: TransferInput = { type: 'callback', connection, events: notice.events };
    const { status } = id
      ? await deliver(this.runtime, { kind: TRANSFER, id }, input, { create: false, maxDepth: MAX_WAITING })
      : { status: 'missing' };
    if (status === 'full')
      throw new Refusal('QUEUE_FULL', 'This transfer has too many events waiting.', SECOND);
    // A desk also reports conversations that are not ours, but a ref can only have come from us.
    if (status === 'missing' && 'ref' in notice) throw new Refusal('NOT_FOUND', 'There is no such transfer.');
  }

  async take(projectId: string, name: string, callback: Callback): Promise<object> {
    try {
      const connection = await this.connectionOf(projectId, name);
      const desk = connection && DESKS[connection.type];
      if (!desk) throw new Refusal('NOT_FOUND', 'No connection takes callbacks here.');
      if (!(await desk.isGenuine(connection, callback)))
        throw new Refusal('UNAUTHORIZED', 'The signature is missing, wrong or more than five minutes old.');
      const { notices, reply = { success: true } } = desk.receive(connection, callback);
      for (const notice of notices) await this.forward(projectId, name, notice);
      return reply;
    } catch (error) {
      if (error instanceof ZodError) {
        const causes = error.issues
          .slice(0, 5)
          .map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`);
        throw new Refusal('VALIDATION_ERROR', `Invalid callback: ${causes.join('; ')}`);
      }
      if (!(error instanceof MissingVariable)) throw error;
      this.runtime.log.error({ projectId, connection: name }, error.message);
      throw new Refusal('SERVICE_UNAVAILABLE', 'This connection is not set up. The log says why.');
    }
  }
}
