import type { Me } from '@handback/contracts';
import { ProjectClient } from './project';
import { Transport, type CallOptions, type ClientOptions } from './transport';

/** A client of the HTTP API, for browsers and Node. Each method gives its route's JSON, or throws a `HandbackError`. */
export class Handback {
  private readonly transport: Transport;

  constructor(options: ClientOptions) {
    this.transport = new Transport(options);
  }

  /** The key's name, scopes and projects. */
  me(options?: CallOptions): Promise<Me> {
    return this.transport.get('/api/me', {}, options);
  }

  project(projectId: string): ProjectClient {
    return new ProjectClient(this.transport, projectId);
  }
}
