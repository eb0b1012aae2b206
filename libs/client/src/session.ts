import type {
  ChatReply,
  ChatRequest,
  DeskDisconnectRequest,
  DeskMessageRequest,
  DeskTakeRequest,
  EscalationReply,
  ExportedTest,
  ResolveReply,
  ResolveRequest,
  SessionReply,
  Success,
  SurveyRequest,
  TraceList,
  TraceQuery,
  Transcript,
  TransferReply,
  WrapUpRequest,
} from '@handback/contracts';
import { followEvents, type EventOptions, type SessionEvent } from './events';
import type { Body } from './requests';
import type { CallOptions, Transport } from './transport';

export const CHAT_PATH = '/api/v1/chat/agent';

export const projectPath = (projectId: string): string => `/api/projects/${encodeURIComponent(projectId)}`;

/** A session token can use `say`, `messages`, `events` and `survey`. The rest need a key. */
export class SessionClient {
  private readonly path: string;

  constructor(
    private readonly transport: Transport,
    readonly projectId: string,
    readonly id: string,
  ) {
    this.path = `${projectPath(projectId)}/sessions/${encodeURIComponent(id)}`;
  }

  /** Runs one turn. */
  say(message: string, options: CallOptions & Pick<ChatRequest, 'metadata'> = {}): Promise<ChatReply> {
    const { projectId, id: sessionId } = this;
    return this.transport.post(
      CHAT_PATH,
      { projectId, sessionId, message, metadata: options.metadata },
      options,
    );
  }

  messages(options?: CallOptions): Promise<Transcript> {
    return this.transport.get(`${this.path}/messages`, {}, options);
  }

  /** Everything said so far, then each message as it is stored. It reconnects by itself until the caller stops. */
  events(options: EventOptions = {}): AsyncGenerator<SessionEvent> {
    return followEvents(this.transport, `${this.path}/events`, options);
  }

  survey(answer: SurveyRequest, options?: CallOptions): Promise<Success> {
    return this.transport.post(`${this.path}/desk/survey`, answer, options);
  }

  get(options?: CallOptions): Promise<SessionReply> {
    return this.transport.get(this.path, {}, options);
  }

  traces(query?: TraceQuery, options?: CallOptions): Promise<TraceList> {
    return this.transport.get(`${this.path}/traces`, query, options);
  }

  /** The session as a conversation test. */
  test(options?: CallOptions): Promise<ExportedTest> {
    return this.transport.get(`${this.path}/test`, {}, options);
  }

  reset(options?: CallOptions): Promise<SessionReply> {
    return this.transport.post(`${this.path}/reset`, {}, options);
  }

  erase(options?: CallOptions): Promise<Success> {
    return this.transport.delete(this.path, options);
  }

  /** The latest task, with its transfer. */
  escalation(options?: CallOptions): Promise<EscalationReply> {
    return this.transport.get(`${this.path}/escalation`, {}, options);
  }

  resolve(request: ResolveRequest, options?: CallOptions): Promise<ResolveReply> {
    return this.transport.post(`${this.path}/escalation/resolve`, request, options);
  }

  /** Takes the conversation at the built-in desk. */
  take(request: DeskTakeRequest = {}, options?: CallOptions): Promise<TransferReply> {
    return this.transport.post(`${this.path}/desk/take`, request, options);
  }

  /** Writes to the customer from the built-in desk. */
  reply(request: DeskMessageRequest, options?: CallOptions): Promise<TransferReply> {
    return this.transport.post(`${this.path}/desk/messages`, request, options);
  }

  disconnect(
    request: Body<typeof DeskDisconnectRequest> = {},
    options?: CallOptions,
  ): Promise<TransferReply> {
    return this.transport.post(`${this.path}/desk/disconnect`, request, options);
  }

  wrapUp(request: WrapUpRequest, options?: CallOptions): Promise<TransferReply> {
    return this.transport.post(`${this.path}/desk/wrap-up`, request, options);
  }
}
