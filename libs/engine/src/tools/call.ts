import { SECOND } from '@handback/contracts';
import {
  needsConfirmation,
  placeholdersOf,
  rootOf,
  writes,
  type Tool,
  type Values,
} from '@handback/language';
import type { Steps } from '../effect';
import { enforce } from '../lifecycle/constraints';
import { retriableFault, withRetries } from '../lifecycle/errors';
import { guardArguments, guardResult, isSupervised } from '../lifecycle/guarded';
import { readVariable } from '../memory/scope';
import { maskingOf } from '../memory/write';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';
import { understand } from '../understand';
import {
  checkArguments,
  collectArguments,
  plainArguments,
  processBefore,
  type Arguments,
  type Gated,
} from './arguments';
import { askToConfirm, conflictWithHeld, hasLapsed, rememberConfirmed, type HeldCall } from './confirm';
import { readingToolsEffect, toolEffect, type ToolReply, type ToolRequest } from './effect';
import { conclude, failure, type ToolOutcome } from './outcome';

export type { HeldCall, ToolOutcome };

const DEFAULT_TIMEOUT = 30 * SECOND;

/** The variables that a tool's request names. `session.x` is a fact of the session, or else the agent's variable. */
function variablesOf(turn: Turn, frame: Frame, { binding, parameters }: Tool): Values {
  const paths = (binding ? placeholdersOf(binding) : []).flatMap((placeholder) => {
    if ('variable' in placeholder) return placeholder.variable;
    if (!('argument' in placeholder) || !placeholder.bare) return [];
    return parameters.some(({ name }) => name.text === rootOf(placeholder.argument))
      ? []
      : placeholder.argument;
  });
  return Object.fromEntries(
    paths.map((path) => [
      path,
      readVariable(turn, frame, `session.${path}`) ?? readVariable(turn, frame, path) ?? null,
    ]),
  );
}

function requestOf(turn: Turn, frame: Frame, tool: Tool, args: Arguments): ToolRequest {
  const variables = variablesOf(turn, frame, tool);
  const fields = [
    ...Object.keys(args).filter((name) => args[name]?.masking),
    ...Object.keys(variables).filter((path) => maskingOf(turn, frame, path)),
  ];
  if (fields.length) turn.trace(frame, 'pii_plaintext_dispensed', { toolName: tool.name.text, fields });
  return {
    tool,
    args: plainArguments(args),
    variables,
    timeout: tool.timeout ?? turn.agentOf(frame).execution.toolTimeout ?? DEFAULT_TIMEOUT,
  };
}

/** The gates before confirmation. The first refusal stops the call. */
function gate(turn: Turn, frame: Frame, tool: Tool, given: Arguments): Gated {
  const processed = processBefore(turn, frame, tool, collectArguments(turn, frame, tool, given));
  const checked = 'error' in processed ? processed : checkArguments(turn, frame, tool, processed.args);
  const error = 'args' in checked && conflictWithHeld(turn, frame, tool, checked.args);
  return error ? { error } : checked;
}

function* dispatch(turn: Turn, frame: Frame, tool: Tool, args: Arguments): Steps<ToolOutcome> {
  const attempt = (): Steps<ToolReply> =>
    toolEffect.perform(tool.name.text, requestOf(turn, frame, tool, args));
  const reply = yield* withRetries(turn, frame, attempt, (each) => retriableFault(tool, each));
  return yield* conclude(turn, frame, tool, args, yield* guardResult(turn, frame, reply));
}

/** `held`: the customer has been asked to confirm, or a rule has stopped the call, and the caller ends the turn. */
export function* callTool(
  turn: Turn,
  frame: Frame,
  name: string,
  args: Arguments,
): Steps<ToolOutcome | 'held'> {
  const tool = turn.agentOf(frame).tools.get(name);
  if (!tool) return failure({ code: 'TOOL_NOT_FOUND', message: `${frame.agent} has no tool ${name}.` });
  const checked = gate(turn, frame, tool, args);
  const pending = plainArguments('args' in checked ? checked.args : args);
  if (turn.detour || (yield* enforce(turn, frame, { tool: name, args: pending }))) return 'held';
  const gated = 'args' in checked ? yield* guardArguments(turn, frame, checked.args) : checked;
  if ('error' in gated) return yield* conclude(turn, frame, tool, {}, gated);
  if (!needsConfirmation(tool)) return yield* dispatch(turn, frame, tool, gated.args);
  askToConfirm(turn, frame, tool, gated.args);
  return 'held';
}

/** The calls of one model reply. When none writes or asks, they run at the same time; otherwise in order. */
export function* callTools(
  turn: Turn,
  frame: Frame,
  calls: { name: string; args: Arguments }[],
): Steps<(ToolOutcome | 'held')[]> {
  const outcomes: (ToolOutcome | 'held')[] = [];
  const reads = calls.flatMap(({ name, args }) => {
    const tool = turn.agentOf(frame).tools.get(name);
    return tool && !writes(tool) && !needsConfirmation(tool) && !isSupervised(turn, frame, tool)
      ? { tool, args }
      : [];
  });
  if (reads.length < Math.max(2, calls.length)) {
    // What follows a call that a rule has stopped may rest on it.
    const reacted = turn.reacted.size;
    for (const { name, args } of calls)
      outcomes.push(
        turn.reacted.size > reacted && outcomes.includes('held')
          ? 'held'
          : yield* callTool(turn, frame, name, args),
      );
    return outcomes;
  }
  const gated = reads.map(({ tool, args }) => ({ tool, passed: gate(turn, frame, tool, args) }));
  const requests = gated.flatMap(({ tool, passed }) =>
    'args' in passed ? requestOf(turn, frame, tool, passed.args) : [],
  );
  const replies = [...(yield* readingToolsEffect.perform(calls.map(({ name }) => name).join(), requests))];
  for (const { tool, passed } of gated)
    outcomes.push(
      yield* 'args' in passed
        ? conclude(turn, frame, tool, passed.args, replies.shift() as ToolReply)
        : conclude(turn, frame, tool, {}, passed),
    );
  return outcomes;
}

/** Takes the customer's next message while `frame.held` is set. Only a yes runs the call, with the arguments that were shown. */
export function* answerConfirmation(turn: Turn, frame: Frame, utterance: Utterance): Steps<ToolOutcome> {
  const held = frame.held as HeldCall;
  const tool = turn.agentOf(frame).tools.get(held.tool) as Tool;
  frame.held = undefined;
  const refuse = (code: string, message: string): Steps<ToolOutcome> =>
    conclude(turn, frame, tool, held.args, { error: { code, message } });
  if (hasLapsed(turn, held))
    return yield* refuse('TOOL_CONFIRMATION_EXPIRED', 'The customer did not confirm in time.');
  const { yes } = yield* understand(turn, frame, utterance, { open: [], filled: [] });
  if (!yes) return yield* refuse('TOOL_CONFIRMATION_DECLINED', 'The customer did not confirm.');

  const outcome = yield* dispatch(turn, frame, tool, held.args);
  if (outcome.ok || ['outcome_unknown', 'tool_timeout'].includes(outcome.error.code))
    rememberConfirmed(turn, tool, held.args);
  return outcome;
}
