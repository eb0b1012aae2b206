import type { Reads } from '@handback/contracts';
import type { Program, Value, Values } from '@handback/language';
import type { TurnRecord } from '@handback/runtime';

/** Part of a test, as it is written. */
export type Written = Record<string, unknown>;

/** What tools, the model and other agents answered in one step, read from its trace. */
export class Answers {
  private readonly tools = new Map<string, unknown[]>();
  private readonly agents = new Map<string, unknown[]>();
  private readonly model: Written[] = [];
  /** The failures that led up to the next call's outcome. */
  private retried: unknown[] = [];

  constructor(
    private readonly program: Program,
    /** Told of what the record does not hold. */
    private readonly note: (gap: string) => void,
  ) {}

  private toolCall(agent: string, data: Record<string, unknown>): void {
    const name = String(data['toolName']);
    // It was stopped before it left.
    if (!data['attempts']) return;
    if (data['omitted']) this.note(`The result of ${name} was too long to keep. Fill it in.`);
    const processed = this.program.agents.get(agent)?.tools.get(name)?.process?.result && true;
    const answer = data['success']
      ? { returns: data['result'] ?? null, processed }
      : { fails: data['error'] ?? { code: data['errorCode'] } };
    this.tools.getOrInsert(name, []).push(...this.retried.splice(0), answer);
  }

  private agentAnswer(name: unknown, answer: unknown): void {
    this.agents.getOrInsert(String(name), []).push(answer);
  }

  private modelReply(agent: string, data: Record<string, unknown>, { said }: TurnRecord): void {
    const calls = (data['calls'] as { name: string; input: Values }[] | undefined)?.map(
      ({ name, input }) => ({
        [name]: input,
      }),
    );
    let says = data['text'];
    if (data['withheld']) {
      this.note(`${agent} has guardrails, so its model's own words were not kept. What passed stands in.`);
      says ??= calls ? undefined : (said.findLast(({ name }) => name === agent)?.content ?? '');
    }
    this.model.push(calls ? { says: says || undefined, calls } : { says });
  }

  add(record: TurnRecord): void {
    for (const { type, agent, data } of record.traced) {
      if (type === 'tool_call') this.toolCall(agent, data);
      else if (type === 'llm_reading') this.model.push({ reads: data as Reads });
      else if (type === 'llm_reply') this.modelReply(agent, data, record);
      else if (type === 'error' && data['code'] === 'llm_error') this.model.push({ fails: data['failure'] });
      else if (type === 'agent_error_retry' && data['type'] === 'llm_error')
        this.model.push({ fails: data['subtype'] });
      else if (type === 'agent_error_retry') this.retried.push({ fails: { code: data['subtype'] } });
      else if (type === 'delegate_complete' && data['error'] === 'Delegate timeout')
        this.agentAnswer(data['to'], { fails: data['error'] as Value });
      else if (type === 'a2a_invocation_envelope')
        this.note(`The answers of the remote agent ${data['to']} were not kept. Give them under "agents".`);
    }
  }

  written(): Written {
    const byName = (answers: Map<string, unknown[]>): Written | undefined =>
      answers.size
        ? Object.fromEntries([...answers].map(([name, all]) => [name, all.length > 1 ? all : all[0]]))
        : undefined;
    return {
      model: this.model.length ? this.model : undefined,
      tools: byName(this.tools),
      agents: byName(this.agents),
    };
  }
}
