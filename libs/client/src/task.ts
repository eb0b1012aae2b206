import type {
  AnswerRequest,
  AssignRequest,
  CancelRequest,
  ClaimRequest,
  TaskReply,
} from '@handback/contracts';
import type { CallOptions, Transport } from './transport';

export class TaskClient {
  constructor(
    private readonly transport: Transport,
    private readonly path: string,
  ) {}

  get(options?: CallOptions): Promise<TaskReply> {
    return this.transport.get(this.path, {}, options);
  }

  claim(request: ClaimRequest, options?: CallOptions): Promise<TaskReply> {
    return this.transport.post(`${this.path}/claim`, request, options);
  }

  assign(request: AssignRequest, options?: CallOptions): Promise<TaskReply> {
    return this.transport.post(`${this.path}/assign`, request, options);
  }

  /** The task must be claimed or assigned first. */
  resolve(request: AnswerRequest, options?: CallOptions): Promise<TaskReply> {
    return this.transport.post(`${this.path}/resolve`, request, options);
  }

  cancel(request: CancelRequest = {}, options?: CallOptions): Promise<TaskReply> {
    return this.transport.post(`${this.path}/cancel`, request, options);
  }
}
