import type { Reading } from '@handback/engine';
import { patternOf, type Field } from '@handback/language';
import type { Language } from '../languages/language';
import { gapBefore, hasDigit, messageOf, trimMarks, type Message } from '../message';
import { speechOf, type Speech } from '../speech';
import { termsOf } from '../terms';
import { codesIn } from './codes';
import { profileOf } from './profile';
import { readAnswer, type Setting } from './read-answer';

/** Whose intent a message matches: one that led to this agent, or any other. */
export type Topic = 'same' | 'other' | undefined;

export interface Reply {
  message: Message;
  speech: Speech;
  language: Language;
  setting: Setting;
  topic(): Topic;
}

export function extract({ extraction }: Field, text: string): string | undefined {
  const matcher = extraction && patternOf(extraction.pattern)?.matcher(text);
  return (matcher?.find() && matcher.group(extraction?.group)) || undefined;
}

/** The text without the words that lead up to a value or trail after it. */
function valueText({ message, speech, language }: Reply, field: Field): string {
  const { text, words, starts, ends } = message;
  if (field.type === 'password' && !/\s/.test(text.trim())) return text.trim();
  // "Hope Street" and "Wells" lose nothing: with no lead-in, only what a comma sets apart goes.
  const from =
    speech.opener ||
    /[,!:]|\.\s+\D/.test(text.slice(ends[speech.body - 1] ?? 0, (starts[speech.body] ?? 0) + 1))
      ? speech.body
      : 0;
  let to = words.length;
  for (let at = Math.max(from + 1, words.length - 4); at < to; at++) {
    const match = language.formulas.at(words, at);
    const isPolite = match?.value === 'thanks' || language.please.at(words, at) !== undefined;
    if (isPolite && /\s/.test(gapBefore(message, at)) && language.formulas.skip(words, at) === words.length)
      to = at;
  }
  const value = text.slice(from ? ends[from - 1] : 0, to < words.length ? starts[to] : undefined);
  return field.type === 'password' ? value.trim() : trimMarks(value);
}

function readCode(field: Field, reply: Reply): Reading | undefined {
  const { message, speech, setting } = reply;
  const text = valueText(reply, field);
  const isOneWord = !/\s/.test(text);
  if (field.list || field.range) return hasDigit(text) ? readAnswer(field, text, setting) : undefined;
  if (field.type === 'password' && isOneWord) return readAnswer(field, text, setting);
  if (field.pattern && hasDigit(text)) {
    const whole = readAnswer(field, text, setting);
    if (
      'value' in whole &&
      text.length < 40 &&
      message.words.slice(speech.body).every((word) => hasDigit(word) || word.length < 3)
    )
      return whole;
  }
  const found = [...new Set(codesIn(text))];
  // In "A-77, from 3 days ago" the short number is not the code.
  const codes = found.length > 1 ? found.filter(({ length }) => length > 2) : found;
  const readings = codes.slice(0, 10).map((code) => readAnswer(field, code, setting));
  const valid = readings.filter((reading) => 'value' in reading);
  const isStray =
    !isOneWord &&
    codes[0] !== undefined &&
    /^\d{1,2}$/.test(codes[0]) &&
    message.words.length - speech.body > 2;
  if (valid.length === 1 && !isStray) return valid[0];
  if (codes.length && !valid.length) return readings[0];
  if (
    !found.length &&
    isOneWord &&
    text &&
    !message.text.includes('?') &&
    !reply.topic() &&
    !reply.language.weakWords.has(text.toLowerCase())
  )
    return readAnswer(field, text, setting);
  return undefined;
}

/** Whether "I want to …" goes on with what the question was about: "I want to change my email" to "What do you want to change?". */
function staysOnSubject({ message, speech, language }: Reply, field: Field): boolean {
  const [first] = termsOf(message.words.slice(speech.body), language);
  return first !== undefined && profileOf(field, language).subject.covers(first);
}

function isRequest(field: Field, reply: Reply): boolean {
  const { message, speech, language } = reply;
  const { kind, takesQuestions, isProperName } = profileOf(field, language);
  const { opener } = speech;
  const hasMark = /[?¿？]/.test(message.text);
  // "When I open the app it crashes" is no question, and "I want to return it" may be the reason asked for.
  if (kind === 'story')
    return (
      !takesQuestions &&
      opener === 'question' &&
      (message.text.trimEnd().endsWith('?') || (message.words.length < 7 && reply.topic() !== undefined))
    );
  if (opener === 'question') return true;
  if (opener === 'errand')
    return (
      !staysOnSubject(reply, field) &&
      (kind === 'phrase' || (field.type !== 'enum' && reply.topic() === 'other'))
    );
  if (kind !== 'phrase') return false;
  if (hasMark && message.words.length - speech.body > 2) return true;
  // A name or a product may hold an intent's word; a change of topic is a sentence.
  const rest = message.words.slice(speech.body);
  const signs = rest.filter((word) => language.sentenceWords.has(word)).length;
  if (isProperName && signs > 1 && !opener && !hasDigit(message.text)) return true;
  const isSentence = opener === 'wish' || (rest.length > 2 && signs > 0);
  return (
    (isSentence || hasMark) &&
    reply.topic() === 'other' &&
    !termsOf(rest, language).some((term) => !term.weak && profileOf(field, language).subject.covers(term))
  );
}

/** "A-77. When will it come?" answers first and asks afterwards. */
function beforeQuestion(reply: Reply): Reply {
  const { message, speech, language } = reply;
  const { text, words, ends } = message;
  if (speech.opener === 'question') return reply;
  for (let at = speech.body + 1; at < words.length; at++) {
    if (language.openers.at(words, at)?.value !== 'question' || !/[.,;!?¿]/.test(gapBefore(message, at)))
      continue;
    const head = messageOf(text.slice(0, ends[at - 1]));
    return { ...reply, message: head, speech: speechOf(head, language) };
  }
  return reply;
}

/** Reads a message as the answer to the question just asked. It may be a request instead. */
export function readReply(field: Field, whole: Reply): Reading | 'request' {
  const { kind } = profileOf(field, whole.language);
  const reply = kind === 'story' ? whole : beforeQuestion(whole);
  const { message, speech, setting } = reply;
  if (field.type === 'boolean' && speech.yes !== undefined) return readAnswer(field, speech.yes, setting);
  if (isRequest(field, reply)) return 'request';
  const extracted = extract(field, message.text);
  if (extracted) return readAnswer(field, extracted, setting);
  const rejection: Reading = {
    rejected: 'gather_invalid_value',
    ...(field.masking && hasDigit(message.text) && { text: message.text }),
  };
  if (field.strategy === 'pattern' && field.extraction) return rejection;
  if (kind === 'story')
    return readAnswer(field, field.list ? valueText(reply, field) : message.text, setting);
  if (kind === 'phrase') return readAnswer(field, valueText(reply, field), setting);

  const reading = kind === 'code' ? readCode(field, reply) : readAnswer(field, message.text, setting);
  if (reading && 'value' in reading) return reading;
  const triedToAnswer = hasDigit(message.text) && !speech.opener;
  const asks = speech.opener === 'errand' || (message.text.includes('?') && message.words.length > 0);
  return !triedToAnswer && !message.text.includes('@') && (asks || reply.topic())
    ? 'request'
    : (reading ?? rejection);
}
