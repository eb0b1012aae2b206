import type { Reasoning, Value, Values } from '@handback/language';
import type { Steps } from '../effect';
import type { Frame, Utterance } from '../session';
import type { Arguments } from '../tools/arguments';
import type { Turn } from '../turn';
import type { ModelTool } from './model';

/** What an agent wants of its model in this turn. */
export interface Task {
  /** The message to answer. Absent when the agent goes on after a child. */
  utterance?: Utterance;
  /** The flow step, if the agent is in one. */
  step?: Reasoning;
  /** The authored question that follows the model's words. */
  question?: string;
  /** What came of the call that the customer was asked to confirm. */
  confirmed?: { tool: string; ok: boolean; result: Value };
  /** Lets the agent's own rules act on what the tools did. Gives true when one did, which ends the model's part. */
  settle?(): Steps<boolean>;
}

export interface Situation extends Task {
  turn: Turn;
  frame: Frame;
}

/** `over`: control has passed on or the customer is being asked something, so the model is not called again. */
export type Called = { result: Value } | 'over';

/** A tool that the model is offered. `text` is what it wrote beside the call. */
export interface Offer extends ModelTool {
  run(input: Values, text: string): Steps<Called>;
  /** Set on an agent's own tool, whose calls may run at the same time. */
  callOf?(input: Values): { name: string; args: Arguments };
}

export const refusal = (code: string, message: string): { result: Value } => ({
  result: { success: false, error: { code, message } },
});

export const objectOf = (properties: object = {}, required: string[] = []): object => ({
  type: 'object',
  properties,
  required,
});
