import { builtInLine, localText, type LineKey, type Template, type Values } from '@handback/language';
import { scopeOf, type ScopeOptions } from '../memory/scope';
import type { Frame } from '../session';
import type { Turn } from '../turn';

export type { LineKey };

/** Text for people to read, so sensitive values are masked. */
export const render = (turn: Turn, frame: Frame, template: Template, options?: ScopeOptions): string =>
  template.render(scopeOf(turn, frame, { ...options, masked: true }));

/** A locale file's line outranks the agent's `MESSAGES`. */
export const authoredLine = (turn: Turn, frame: Frame, key: string): Template | undefined =>
  localText(turn.program, turn.session.locale, frame.agent, key) ?? turn.agentOf(frame).messages.get(key);

export const line = (turn: Turn, frame: Frame, key: LineKey, locals?: Values): string =>
  render(turn, frame, authoredLine(turn, frame, key) ?? builtInLine(key, turn.session.locale), { locals });

export const sayLine = (turn: Turn, frame: Frame, key: LineKey, locals?: Values): void =>
  turn.say(frame, line(turn, frame, key, locals));

export const respond = (turn: Turn, frame: Frame, template: Template, options?: ScopeOptions): void =>
  turn.say(frame, render(turn, frame, template, options));

/** How a field or parameter is named to the customer. */
export function labelOf(turn: Turn, frame: Frame, name: string): string {
  const authored = authoredLine(turn, frame, `gather_field_label_${name}`);
  return authored
    ? render(turn, frame, authored)
    : name
        .replace(/(?<=\p{Ll})(?=\p{Lu})|_+/gu, ' ')
        .trim()
        .toLowerCase();
}
