import type { Form, Reading, Understanding } from '@handback/engine';
import { areEqual, type Field } from '@handback/language';
import { hasDigit, messageOf } from '../message';
import { termsOf } from '../terms';
import { mentionsIn, type Mention } from './mentions';
import { profileOf } from './profile';
import { isTyped, readAnswer } from './read-answer';
import { extract, narrowed, readReply, type Reply } from './reply';

export interface Filled extends Pick<Understanding, 'answers' | 'correction'> {
  /** The message is no answer to the question, but a request of the customer's own. */
  isRequest?: boolean;
}

/** How sure it is that a value which was neither asked for nor named belongs to a field of its type. */
const IMPLIED = 0.8;

function without(reply: Reply, mentions: Pick<Mention, 'start' | 'end'>[]): Reply {
  let { text } = reply.message;
  for (const { start, end } of mentions.toReversed()) {
    // The "and my" that led up to it goes too.
    const { words, starts } = messageOf(text.slice(0, start));
    const kept = words.findLastIndex((word) => !reply.language.stopWords.has(word));
    text = text.slice(0, starts[kept + 1] ?? start) + text.slice(end);
  }
  return narrowed(reply, messageOf(text));
}

/** A bare number fits a count and a sum of money alike. */
const familyOf = ({ type }: Field): Field['type'] =>
  type === 'integer' || type === 'currency' ? 'number' : type;

/** "Sorry, I meant A-78" takes back the latest answer, unless it plainly answers the new question. */
function unnamedCorrection({ filled, asked }: Form, reply: Reply): Filled['correction'] {
  const { message, language } = reply;
  const field = filled.at(-1);
  if (!field) return undefined;
  // Any words would pass for a name or a phrase.
  const isValue = ['typed', 'code'].includes(profileOf(field, language).kind);
  const cue = language.meant.in(message.words).at(-1) ?? (isValue && language.amends.at(message.words, 0));
  if (!cue) return undefined;
  const rest = without(reply, [{ start: 0, end: message.ends[cue.to - 1] ?? 0 }]);
  const readAs = (target: Field): Reading | undefined => {
    const reading = readReply(target, rest);
    return reading !== 'request' && 'value' in reading ? reading : undefined;
  };
  if (asked && familyOf(asked) !== familyOf(field) && isTyped(asked) && readAs(asked)) return undefined;
  const reading = readAs(field);
  return reading && 'value' in reading ? { field: field.name.text, value: reading.value } : undefined;
}

/** A message fills the field that was asked for, and the fields that it names. */
export function fillForm(form: Form, reply: Reply, mayAnswer: boolean): Filled {
  const { open, filled, asked } = form;
  const { message, language, setting } = reply;
  const readings = new Map<Field, Reading>();
  const result: Filled = {};
  const taken: Mention[] = [];
  // A story may speak of anything, and stays whole.
  const isStory = asked !== undefined && profileOf(asked, language).kind === 'story';

  for (const mention of mentionsIn(message, [...open, ...filled], language, asked)) {
    const { field, candidate } = mention;
    if (field === asked && (isStory || field.type === 'enum')) continue;
    if (field.strategy === 'pattern' && field.extraction) continue;
    const reading = readAnswer(field, extract(field, candidate) ?? candidate, setting);
    const isValue = 'value' in reading;
    if (filled.includes(field)) {
      if (!isValue || isStory || (field.type === 'enum' && asked && !language.meant.in(message.words).length))
        continue;
      result.correction = { field: field.name.text, value: reading.value };
    } else if (isValue || (hasDigit(candidate) && field.type !== 'enum')) readings.set(field, reading);
    else continue;
    if (mention.end > mention.start) taken.push(mention);
  }
  if (!taken.length) result.correction ??= unnamedCorrection(form, reply);

  if (asked && mayAnswer && !readings.has(asked) && (taken.length || !result.correction)) {
    const rest = taken.length && !isStory ? without(reply, taken) : reply;
    const saysMore =
      rest === reply ||
      rest.speech.yes !== undefined ||
      termsOf(rest.message.words.slice(rest.speech.body), language).length > 0;
    const reading = saysMore ? readReply(asked, rest) : undefined;
    if (reading === 'request') result.isRequest = true;
    else if (reading && (rest === reply || 'value' in reading)) readings.set(asked, reading);
  }

  const answer = asked && readings.get(asked);
  for (const field of open) {
    if (readings.has(field)) continue;
    const extracted = field.extraction?.everywhere ? extract(field, message.text) : undefined;
    const mayImply = field.infer && isTyped(field) && field.type !== 'boolean' && field !== asked && !answer;
    const reading =
      (extracted ?? mayImply) ? readAnswer(field, extracted ?? message.text, setting) : undefined;
    if (!reading || (!extracted && !('value' in reading))) continue;
    if (answer && 'value' in answer && 'value' in reading && areEqual(answer.value, reading.value)) continue;
    readings.set(field, extracted ? reading : { ...reading, inferred: IMPLIED });
  }
  if (readings.size)
    result.answers = Object.fromEntries([...readings].map(([{ name }, reading]) => [name.text, reading]));
  return result;
}
