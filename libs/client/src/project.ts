import type {
  ChatReply,
  ChatRequest,
  CreatedSession,
  ExportQuery,
  GraphQuery,
  GraphReply,
  NewSession,
  SearchQuery,
  SearchReply,
  SessionList,
  SessionQuery,
  SlaQuery,
  SlaReply,
  StandingQuery,
  TaskList,
  TaskQuery,
  TransferList,
  TransferQuery,
  WidgetStart,
} from '@handback/contracts';
import type { Params } from './requests';
import { CHAT_PATH, projectPath, SessionClient } from './session';
import { TaskClient } from './task';
import { withQuery, type CallOptions, type Transport } from './transport';

export class ProjectClient {
  private readonly path: string;

  constructor(
    private readonly transport: Transport,
    readonly id: string,
  ) {
    this.path = projectPath(id);
  }

  session(sessionId: string): SessionClient {
    return new SessionClient(this.transport, this.id, sessionId);
  }

  task(taskId: string): TaskClient {
    return new TaskClient(this.transport, `${this.path}/human-tasks/${encodeURIComponent(taskId)}`);
  }

  /** Runs one turn. Without `sessionId` it starts a session. */
  chat(request: Omit<ChatRequest, 'projectId'>, options?: CallOptions): Promise<ChatReply> {
    return this.transport.post(CHAT_PATH, { ...request, projectId: this.id }, options);
  }

  /** Opens a session, and gives the token for its customer. */
  open(request: NewSession = {}, options?: CallOptions): Promise<CreatedSession> {
    return this.transport.post(`${this.path}/sessions`, request, options);
  }

  /** The same with no key, from a page whose origin the project lists. */
  openAnonymously(request: WidgetStart = {}, options?: CallOptions): Promise<CreatedSession> {
    return this.transport.post(`${this.path}/widget/sessions`, request, options);
  }

  graph(query?: GraphQuery, options?: CallOptions): Promise<GraphReply> {
    return this.transport.get(`${this.path}/graph`, query, options);
  }

  sessions(query?: Params<typeof SessionQuery>, options?: CallOptions): Promise<SessionList> {
    return this.transport.get(`${this.path}/sessions`, query, options);
  }

  search(query?: Params<typeof SearchQuery>, options?: CallOptions): Promise<SearchReply> {
    return this.transport.get(`${this.path}/search`, query, options);
  }

  tasks(query?: Params<typeof TaskQuery>, options?: CallOptions): Promise<TaskList> {
    return this.transport.get(`${this.path}/human-tasks`, query, options);
  }

  /** The open tasks that are at risk, or in breach. */
  tasksByStanding(query: Params<typeof StandingQuery>, options?: CallOptions): Promise<TaskList> {
    return this.transport.get(`${this.path}/sla/tasks`, query, options);
  }

  /** The response itself, so that a large export can be streamed. It is not retried. */
  tasksCsv(query?: Params<typeof ExportQuery>, { signal }: CallOptions = {}): Promise<Response> {
    return this.transport.open(withQuery(`${this.path}/sla/tasks.csv`, query), { signal });
  }

  transfers(query?: Params<typeof TransferQuery>, options?: CallOptions): Promise<TransferList> {
    return this.transport.get(`${this.path}/transfers`, query, options);
  }

  sla(query?: Params<typeof SlaQuery>, options?: CallOptions): Promise<SlaReply> {
    return this.transport.get(`${this.path}/sla`, query, options);
  }
}
