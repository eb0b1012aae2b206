import { MINUTE } from '@handback/contracts';
import { areEqual, isEmpty, textOf, writes, type Tool } from '@handback/language';
import { labelOf, sayLine } from '../lines/lines';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import { plainArguments, shownArguments, type Arguments } from './arguments';
import type { ToolError } from './effect';

const LAPSES_AFTER = 5 * MINUTE;
const MAX_REMEMBERED = 20;

/** A call that waits for the customer's yes. */
export interface HeldCall {
  tool: string;
  args: Arguments;
  at: number;
}

export const hasLapsed = ({ now }: Turn, { at }: HeldCall): boolean => now - at > LAPSES_AFTER;

/** Arguments are in the order of the parameters, so equal calls give equal text. */
const fingerprint = (tool: Tool, args: Arguments): string =>
  JSON.stringify([tool.name.text, plainArguments(args)]);

export function rememberConfirmed({ session }: Turn, tool: Tool, args: Arguments): void {
  if (writes(tool))
    session.confirmed = [...(session.confirmed ?? []), fingerprint(tool, args)].slice(-MAX_REMEMBERED);
}

/** Why a call cannot go ahead while the customer is being asked about one. */
export function conflictWithHeld(
  turn: Turn,
  { held }: Frame,
  tool: Tool,
  args: Arguments,
): ToolError | undefined {
  if (!held || hasLapsed(turn, held)) return undefined;
  if (held.tool !== tool.name.text) {
    const waits = writes(tool) || tool.confirm === 'always';
    return waits
      ? { code: 'TOOL_CONFIRMATION_PENDING', message: `The customer has yet to confirm ${held.tool}.` }
      : undefined;
  }
  const changed = tool.immutable?.find(({ text }) => !areEqual(held.args[text]?.value, args[text]?.value));
  return (
    changed && {
      code: 'TOOL_IMMUTABLE_ARGUMENT_CHANGED',
      message: `${changed.text} cannot change once the customer has been asked.`,
    }
  );
}

export function askToConfirm(turn: Turn, frame: Frame, tool: Tool, args: Arguments): void {
  const toolName = tool.name.text;
  const opening = tool.description?.split(/\.(?:\s|$)|\n/, 1)[0] || labelOf(turn, frame, toolName);
  const details = Object.entries(shownArguments(tool, args))
    .filter(([, value]) => !isEmpty(value))
    // A line break in a value could pose as another argument.
    .map(([name, value]) => `\n- ${labelOf(turn, frame, name)}: ${textOf(value).replace(/\s+/g, ' ')}`);
  const repeated = turn.session.confirmed?.includes(fingerprint(tool, args)) ?? false;
  frame.held = { tool: toolName, args, at: turn.now };
  turn.trace(frame, 'tool_confirmation_requested', { toolName, repeated });
  sayLine(turn, frame, repeated ? 'tool_confirmation_duplicate_effect' : 'tool_confirmation_request', {
    action: opening.replace(/^\p{Lu}(?!\p{Lu})/u, (letter) => letter.toLowerCase()),
    action_suffix: tool.consentAction ? ` (${tool.consentAction})` : '',
    details: details.join(''),
  });
}
