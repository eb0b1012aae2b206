import { setTimeout as sleep } from 'node:timers/promises';
import type { Sample, Settings } from '@handback/contracts';
import type { ToolError, ToolReply, ToolRequest } from '@handback/engine';
import { derived, writes, type Binding, type Tool, type Value } from '@handback/language';
import { failureOf, unsent } from './failure';
import { httpAttempt, type Attempt } from './http';
import { Inputs } from './inputs';
import type { McpClients } from './mcp';
import { Pacing, retryDelay } from './pacing';
import { sampleAttempt } from './samples';

export interface Call {
  settings: Settings;
  /** The same whenever this call is made again. */
  idempotencyKey: string;
  signal: AbortSignal;
  /** An earlier attempt was cut off, and may have arrived. */
  isRepeat?: boolean;
}

export const OUTCOME_UNKNOWN: ToolError = {
  code: 'outcome_unknown',
  message: 'The call may have been carried out, and its outcome is unknown.',
};

/** These say nothing of what became of an earlier attempt. */
const TURNED_AWAY = ['rate_limit', 'auth_failure', 'circuit_open'];

export const samplesOf = ({ sample_results: samples }: Settings, { name }: Tool): Sample[] | undefined =>
  Object.hasOwn(samples, name.text) ? samples[name.text] : undefined;

/** Whether a call can change anything outside. */
export const changesOutside = (tool: Tool, settings: Settings): boolean =>
  writes(tool) && tool.binding !== undefined && !samplesOf(settings, tool);

/** Whether a call that may already have arrived can be made again. */
export const isRepeatable = (tool: Tool): boolean =>
  !writes(tool) || (tool.binding?.type === 'http' && tool.binding.idempotencyHeader !== undefined);

/** Calls tools, and keeps what outlives a call: breakers, rate limits and MCP server processes. */
export class BackEnds {
  private readonly pacingOf = derived((binding: Binding) => new Pacing(binding));
  private mcp?: Promise<McpClients>;

  private async attemptOf({ name, binding }: Tool, inputs: Inputs, idempotencyKey: string): Promise<Attempt> {
    if (!binding) throw unsent(`Nothing implements ${name.text}.`, 'TOOL_NOT_BOUND');
    if (binding.type === 'http') return httpAttempt(name.text, binding, inputs, idempotencyKey);
    this.mcp ??= import('./mcp').then(({ McpClients }) => new McpClients());
    return (await this.mcp).attempt(name.text, binding, inputs);
  }

  private async withRetries(
    attempt: Attempt,
    { tool, timeout }: ToolRequest,
    signal: AbortSignal,
  ): Promise<Value> {
    const binding = tool.binding as Binding;
    const pacing = this.pacingOf(binding);
    for (let attempts = 1; ; attempts++) {
      const wait = pacing.admit(performance.now(), timeout);
      if (wait) await sleep(wait, undefined, { signal });
      try {
        const result = await attempt(timeout, signal);
        pacing.record(performance.now(), true);
        return result;
      } catch (error) {
        signal.throwIfAborted();
        const failure = failureOf(error);
        pacing.record(performance.now(), !failure.transient);
        const delay = isRepeatable(tool) ? retryDelay(binding, attempts, failure) : undefined;
        if (delay === undefined) throw failure;
        await sleep(delay, undefined, { signal });
      }
    }
  }

  /** A failure is a reply like any other. It throws only once `signal` has aborted, since nobody then wants the reply. */
  async call(
    request: ToolRequest,
    { settings, idempotencyKey, signal, isRepeat = false }: Call,
  ): Promise<ToolReply> {
    const { tool, args, timeout } = request;
    const started = performance.now();
    let attempts = 0;
    let mayHaveArrived = isRepeat;
    let inputs: Inputs | undefined;
    const counted =
      (attempt: Attempt): Attempt =>
      (...given) => {
        signal.throwIfAborted();
        attempts++;
        return attempt(...given).catch((error: unknown) => {
          mayHaveArrived ||= !TURNED_AWAY.includes(failureOf(error).error.code);
          throw error;
        });
      };
    const run = async (): Promise<Value> => {
      const samples = samplesOf(settings, tool);
      if (samples) return counted(sampleAttempt(samples, args))(timeout, signal);
      inputs = new Inputs(request, settings);
      return this.withRetries(counted(await this.attemptOf(tool, inputs, idempotencyKey)), request, signal);
    };
    const reply = await run().then(
      (result) => ({ result }),
      (thrown: unknown) => {
        signal.throwIfAborted();
        const { error } = failureOf(thrown);
        return {
          error: mayHaveArrived && writes(tool) && TURNED_AWAY.includes(error.code) ? OUTCOME_UNKNOWN : error,
        };
      },
    );
    const shown =
      inputs && tool.scrubSecrets !== false ? (inputs.withoutSecrets(reply as Value) as typeof reply) : reply;
    return { ...shown, attempts, latencyMs: Math.round(performance.now() - started) };
  }

  async close(): Promise<void> {
    await (await this.mcp)?.close();
  }
}
