import { areEqual, fieldsOf, memberOf, type Field, type Value } from '@handback/language';
import type { Steps } from '../effect';
import { sayLine, labelOf, type LineKey } from '../lines/lines';
import { keepSecret, mask } from '../memory/masking';
import { store } from '../memory/write';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';
import { understand, type Understanding } from '../understand';
import { dependantsOf, formOf, isFilled } from './fields';

/** What one message did for an agent's fields. */
export interface Collected {
  understanding: Understanding;
  /** It filled a field, or settled a correction. */
  answered: boolean;
  /** The question that it followed, if that is still open. */
  unanswered?: Field;
  rejection?: { field: Field; reason: LineKey };
}

function accept(turn: Turn, frame: Frame, { name, masking }: Field, value: Value): void {
  store(turn, frame, name.text, { value, masking });
  frame.given = [...(frame.given?.filter((other) => other !== name.text) ?? []), name.text];
  delete frame.rejections?.[name.text];
  frame.exceeded &&= frame.exceeded.filter((other) => other !== name.text);
  turn.trace(frame, 'dsl_collect', {
    mode: 'gather',
    field: name.text,
    value: masking ? mask(value, masking) : value,
  });
}

/** Replaces an answer, and clears the answers that rested on it. */
function correct(turn: Turn, frame: Frame, field: Field, value: Value): void {
  accept(turn, frame, field, value);
  sayLine(turn, frame, 'gather_correction_applied', { fields: labelOf(turn, frame, field.name.text) });
  const stale = dependantsOf(field, fieldsOf(turn.agentOf(frame))).filter((other) => isFilled(frame, other));
  const names = [...new Set(stale.map(({ name }) => name.text))];
  for (const name of names) store(turn, frame, name, { value: undefined });
  if (names.length)
    sayLine(turn, frame, 'gather_correction_dependents_cleared', {
      cleared_fields: names.map((name) => labelOf(turn, frame, name)).join(', '),
    });
}

/** Holds a value back until the customer confirms it. One question is enough for a turn. */
function propose(turn: Turn, frame: Frame, { name, masking }: Field, value: Value): void {
  if (masking) keepSecret(turn.session, value, masking);
  if (!areEqual(value, memberOf(frame.values, name.text))) frame.correction ??= { field: name.text, value };
}

/** Applies or drops the correction that the customer was asked about. Gives whether the message was about it. */
function settleCorrection(turn: Turn, frame: Frame, fields: Field[], { yes }: Understanding): boolean {
  const { correction } = frame;
  const field = fields.find(({ name }) => name.text === correction?.field);
  frame.correction = undefined;
  if (!correction || !field || yes === undefined) return false;
  if (yes) (isFilled(frame, field) ? correct : accept)(turn, frame, field, correction.value);
  return true;
}

/** Reads a message for the values of `fields`, and stores those that pass. */
export function* collect(turn: Turn, frame: Frame, fields: Field[], utterance: Utterance): Steps<Collected> {
  const form = formOf(turn, frame, fields);
  const understanding = yield* understand(turn, frame, utterance, form);
  const { answers = {}, correction, act } = understanding;
  // The values are used up here; a replay needs only the rest.
  understanding.answers = understanding.correction = frame.asked = undefined;

  const collected: Collected = {
    understanding,
    answered: settleCorrection(turn, frame, fields, understanding),
    unanswered: form.asked,
  };
  if (form.asked?.masking) utterance.sensitive = act === 'statement' || /\d/.test(utterance.text);
  for (const field of form.open) {
    const reading = Object.hasOwn(answers, field.name.text) ? answers[field.name.text] : undefined;
    if (!reading) continue;
    if (field.masking) utterance.sensitive = true;
    if ('value' in reading) {
      if (reading.inferred !== undefined) {
        if (!field.infer || reading.inferred < field.infer.confidence) continue;
        if (field.infer.confirm) {
          propose(turn, frame, field, reading.value);
          if (understanding.intent && !utterance.sensitive) frame.pending ??= utterance;
          continue;
        }
      }
      accept(turn, frame, field, reading.value);
      collected.answered = true;
      if (field === form.asked) collected.unanswered = undefined;
    } else {
      if (field.masking) keepSecret(turn.session, reading.text, field.masking);
      frame.rejections = {
        ...frame.rejections,
        [field.name.text]: (frame.rejections?.[field.name.text] ?? 0) + 1,
      };
      turn.trace(frame, 'gather_rejected', { field: field.name.text, reason: reading.rejected });
      collected.rejection ??= { field, reason: reading.rejected };
    }
  }
  const corrected = form.filled.find(({ name }) => name.text === correction?.field);
  if (corrected && correction) propose(turn, frame, corrected, correction.value);
  if (corrected?.masking) utterance.sensitive = true;
  return collected;
}

/** Whether the field has now been rejected as often as `max_retries` allows. The count then starts again. */
export function isExhausted(turn: Turn, frame: Frame, { name, maxRetries }: Field): boolean {
  const attempts = frame.rejections?.[name.text] ?? 0;
  if (maxRetries === undefined || attempts < maxRetries) return false;
  delete frame.rejections?.[name.text];
  frame.exceeded = [...new Set([...(frame.exceeded ?? []), name.text])];
  turn.trace(frame, 'validation_max_retries', { field: name.text, attempts });
  return true;
}
