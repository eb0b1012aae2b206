import { isEmpty, isMap, memberOf, textOf, type Field, type Value } from '@handback/language';
import { labelOf, line, render, respond, sayLine } from '../lines/lines';
import { mask } from '../memory/masking';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import type { Collected } from './collect';

export const promptOf = (turn: Turn, frame: Frame, { prompt, name }: Field): string =>
  (prompt && render(turn, frame, prompt)) ||
  line(turn, frame, 'gather_prompt', { fields: labelOf(turn, frame, name.text) });

/** Asks for the first of the `missing` fields, saying first why the last answer would not do. */
export function ask(
  turn: Turn,
  frame: Frame,
  missing: Field[],
  collected?: Collected,
  prompt?: string,
): void {
  const rejection =
    collected?.rejection && missing.includes(collected.rejection.field) ? collected.rejection : undefined;
  const field = rejection?.field ?? missing[0];
  if (!field) return;
  frame.asked = field.name.text;
  turn.session.deadEnds = undefined;
  turn.trace(frame, 'dsl_prompt', { missingFields: missing.map(({ name }) => name.text) });
  if (rejection && field.retryPrompt) return respond(turn, frame, field.retryPrompt);
  if (rejection)
    sayLine(turn, frame, rejection.reason, { options: field.options.join(', ').replaceAll('_', ' ') });
  else if (collected?.unanswered && !collected.answered && collected.understanding.act !== 'greeting')
    sayLine(turn, frame, 'gather_not_an_answer');
  turn.say(frame, rejection ? promptOf(turn, frame, field) : (prompt ?? promptOf(turn, frame, field)));
}

const shown = (value: Value): string =>
  Array.isArray(value)
    ? value.map(textOf).join(', ')
    : isMap(value)
      ? Object.values(value).map(textOf).join(' – ')
      : textOf(value);

/** Asks whether a filled field should change, or an inferred value is right. Gives false when no change is proposed. */
export function askToConfirmCorrection(turn: Turn, frame: Frame, fields: Field[]): boolean {
  if (!frame.correction) return false;
  const { field, value } = frame.correction;
  const masking = fields.find(({ name }) => name.text === field)?.masking;
  sayLine(
    turn,
    frame,
    isEmpty(memberOf(frame.values, field)) ? 'gather_infer_confirm' : 'gather_correction_confirm',
    {
      fields: labelOf(turn, frame, field),
      value: masking ? mask(value, masking) : shown(value),
    },
  );
  return true;
}
