import type { Report } from '../diagnostic';
import { Keys, type Reader } from '../source/keys';
import type { Node } from '../source/outline';
import {
  itemsOf,
  readBoolean,
  readChoice,
  readDuration,
  readNumber,
  readText,
  readTexts,
} from '../source/scalars';

/** What a model is asked to do: read a message, or work out a reply. */
export type Operation = 'extraction' | 'reasoning';

const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;

/** How a model picks its words. */
export interface Sampling {
  temperature?: number;
  maxOutputTokens?: number;
  topP?: number;
  topK?: number;
  seed?: number;
  frequencyPenalty?: number;
  presencePenalty?: number;
  stopSequences?: string[];
}

/** An agent's say in how its model is called. What it leaves out is the project's or the provider's. */
export interface AgentModel {
  names: Partial<Record<Operation, string>>;
  fallback?: string;
  timeout?: number;
  sampling: Sampling;
  reasoningEffort?: (typeof EFFORTS)[number];
  verbosity?: 'low' | 'medium' | 'high';
  /** Set when thinking is switched on. */
  thinkingBudget?: number;
  /** The session's tokens at which this agent stops calling a model. */
  tokenBudget?: number;
  historyWindow?: number;
  maxIterations: number;
}

const DEFAULT_THINKING_BUDGET = 1024;
const MAX_HISTORY_WINDOW = 200;

const readWithin =
  (min: number, max: number, kind: 'number' | 'whole number' = 'whole number'): Reader<number | undefined> =>
  (node, report) => {
    const value = readNumber(node, report);
    if (value === undefined || (value >= min && value <= max && (kind === 'number' || value % 1 === 0)))
      return value;
    report.error(
      'INVALID_VALUE',
      node.valueRange,
      `${node.key} cannot be ${value}.`,
      `Write a ${kind} from ${min}${max === Infinity ? ' up' : ` to ${max}`}.`,
    );
    return undefined;
  };

const SAFE_STOP_SEQUENCES = 4;

const readStops: Reader<string[]> = (node, report) => {
  const stops = readTexts(node, report);
  if (stops.length > SAFE_STOP_SEQUENCES)
    report.warn(
      'W562',
      node.range,
      `Some providers refuse more than ${SAFE_STOP_SEQUENCES} stop sequences.`,
      `Keep ${SAFE_STOP_SEQUENCES} at most.`,
    );
  return stops;
};

function readNames(nodes: Node[], model: string | undefined, report: Report): AgentModel['names'] {
  const keys = new Keys(nodes, report, 'models');
  // One call serves several of the language's operations, so the first that is named picks its model.
  const first = (...operations: string[]): string | undefined => {
    const [chosen, ...others] = operations.flatMap((operation) => keys.node(operation) ?? []);
    const name = chosen ? readText(chosen, report) : model;
    for (const other of others)
      if (readText(other, report) !== name)
        report.warn(
          'MODEL_OPERATION_SHARED',
          other.range,
          `${other.key} and ${chosen?.key} are one model call, which goes to ${name}.`,
          'Name one model for both.',
        );
    return name;
  };
  const names = {
    extraction: first('extraction', 'validation', 'coordination'),
    reasoning: first('reasoning', 'response_gen', 'tool_selection'),
  };
  for (const { key, text, range } of keys.rest()) report.notRun(range, `a model for ${key ?? text}`);
  return names;
}

/** Takes the model's keys from those of `EXECUTION`. */
export function readAgentModel(keys: Keys, report: Report): AgentModel {
  const count = readWithin(1, Infinity);
  const penalty = readWithin(-2, 2, 'number');
  const thinkingBudget = keys.read(count, 'thinking_budget');
  const thinks = keys.read(readBoolean, 'enable_thinking') ?? thinkingBudget !== undefined;
  return {
    names: readNames(keys.gather(itemsOf, 'models'), keys.read(readText, 'model'), report),
    fallback: keys.read(readText, 'fallback_model'),
    timeout: keys.read(readDuration('ms'), 'llm_timeout', 'llm_timeout_ms'),
    sampling: {
      temperature: keys.read(readWithin(0, 2, 'number'), 'temperature'),
      maxOutputTokens: keys.read(count, 'max_tokens'),
      topP: keys.read(readWithin(0, 1, 'number'), 'top_p'),
      topK: keys.read(count, 'top_k'),
      seed: keys.read(readWithin(0, Infinity), 'seed'),
      frequencyPenalty: keys.read(penalty, 'frequency_penalty'),
      presencePenalty: keys.read(penalty, 'presence_penalty'),
      stopSequences: keys.read(readStops, 'stop_sequences'),
    },
    reasoningEffort: keys.read(readChoice(EFFORTS), 'reasoning_effort'),
    verbosity: keys.read(readChoice(['low', 'medium', 'high']), 'verbosity'),
    thinkingBudget: thinks ? (thinkingBudget ?? DEFAULT_THINKING_BUDGET) : undefined,
    tokenBudget: keys.read(count, 'token_budget'),
    historyWindow: keys.read(readWithin(1, MAX_HISTORY_WINDOW), 'conversation_history_window'),
    maxIterations: keys.read(readWithin(1, 100), 'max_reasoning_iterations', 'max_iterations') ?? 10,
  };
}
