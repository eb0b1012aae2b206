import type { Reading } from '@handback/engine';
import { patternOf, type Field } from '@handback/language';
import type { Language } from '../languages/language';
import type { Concept } from '../languages/vocabulary';
import { gapBefore, hasDigit, messageOf, trimMarks, wordsOf, type Message } from '../message';
import { speechOf, type Speech } from '../speech';
import { termsOf } from '../terms';
import { codesIn } from './codes';
import { optionByPlace } from './options';
import { keysOf, profileOf } from './profile';
import { isTyped, readAnswer, type Setting } from './read-answer';
import { afterSecondThought, withoutRuledOut } from './retractions';

/** Whose intent a message matches: one that led to this agent, or any other. */
export type Topic = 'same' | 'other' | undefined;

export interface Reply {
  message: Message;
  speech: Speech;
  language: Language;
  setting: Setting;
  topic(): Topic;
}

/** The same reply, cut down to `message`. */
export const narrowed = (reply: Reply, message: Message): Reply =>
  message === reply.message ? reply : { ...reply, message, speech: speechOf(message, reply.language) };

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
  const { isPerson } = profileOf(field, language);
  let to = words.length;
  for (let at = Math.max(from + 1, words.length - 4); at < to; at++) {
    const match = language.formulas.at(words, at);
    const isPolite = match?.value === 'thanks' || language.please.at(words, at) !== undefined;
    const mayTrail = isPerson && /^\P{Lu}/u.test(text.slice(starts[at], ends[at]));
    const trails = isPolite ? at : mayTrail ? language.afterName.at(words, at)?.to : undefined;
    if (trails && /\s/.test(gapBefore(message, at)) && language.formulas.skip(words, trails) === words.length)
      to = at;
  }
  // No name ends in a smiley.
  const smiley = isPerson ? /\s\S/.exec(text.slice(ends.at(-1)))?.index : undefined;
  const end = to < words.length ? starts[to] : smiley === undefined ? undefined : (ends.at(-1) ?? 0) + smiley;
  const value = text.slice(from ? ends[from - 1] : 0, end);
  return field.type === 'password' ? value.trim() : trimMarks(value);
}

/** Things that have a number of their own. */
const OWN_CODES: (Concept | undefined)[] = ['order', 'account', 'phone', 'postcode', 'card', 'booking'];

/** "My phone number is 5550132" and "120 dollars" are no order numbers. */
function isOtherValue(field: Field, { message, language }: Reply, code: string): boolean {
  const at = message.text.indexOf(code);
  if (at < 0 || code === message.text) return false;
  if (language.currencies.has(wordsOf(message.text.slice(at + code.length))[0])) return true;
  const lead = wordsOf(message.text.slice(0, at));
  if (!language.links.has(lead.pop())) return false;
  const isCode = language.codeWords.has(lead.at(-1)) && keysOf(lead, language).at(-1) !== '';
  const label = termsOf(isCode ? lead.slice(0, -1) : lead, language).at(-1);
  const { subject } = profileOf(field, language);
  return (
    label !== undefined && OWN_CODES.includes(label.concept) && subject.hasConcept && !subject.covers(label)
  );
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
  // Read out digit by digit, or with a space after its letter.
  if (/^\d( \d){2,}$/.test(text) && field.type !== 'password')
    return readAnswer(field, text.replaceAll(' ', ''), setting);
  if (/^[A-Z] \d+$/.test(text)) return readAnswer(field, text, setting);
  const found = [...new Set(codesIn(text))].filter((code) => !isOtherValue(field, reply, code));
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

/** "A-77. When will it come?" answers first and asks afterwards. So does "Sam Ito, and I want a refund". */
function beforeQuestion(reply: Reply, field: Field): Reply {
  const { message, speech, language } = reply;
  const { text, words, starts, ends } = message;
  if (speech.opener === 'question') return reply;
  const mayBeName = profileOf(field, language).isPerson && (speech.opener ?? 'leadIn') === 'leadIn';
  for (let at = speech.body + 1; at < words.length; at++) {
    const opener = language.openers.at(words, at)?.value;
    if (!opener || opener === 'leadIn') continue;
    const last = language.and.has(words[at - 1]) && at > speech.body + 1 ? at - 2 : at - 1;
    const pauses = /[.,;!?¿]/.test(gapBefore(message, last + 1));
    const endsName =
      mayBeName &&
      last > 0 &&
      (pauses || last < at - 1) &&
      /^\p{Lu}\p{Ll}/u.test(text.slice(starts[last], ends[last]));
    if ((opener === 'question' && pauses) || endsName)
      return narrowed(reply, messageOf(text.slice(0, ends[last])));
  }
  return reply;
}

/** Reads a code or a typed value, leaving out what the customer takes back or rules out. */
function readValue(field: Field, reply: Reply): Reading | undefined {
  const { message, speech, language, setting } = reply;
  const read = (part: Reply): Reading | undefined =>
    isTyped(field) ? readAnswer(field, part.message.text, setting) : readCode(field, part);
  if (field.type === 'enum') {
    const reading = read(reply);
    const option =
      reading && 'rejected' in reading ? optionByPlace(field, message.text, language) : undefined;
    return option === undefined ? reading : readAnswer(field, option, setting);
  }
  if (field.type === 'boolean' || field.type === 'password' || !/\s/.test(message.text)) return read(reply);
  const revised = afterSecondThought(message, language);
  const looksAhead = field.type.startsWith('date') && field.temporal !== 'past';
  const meant = revised ? narrowed(reply, revised) : reply;
  const kept = withoutRuledOut(meant.message, revised ? 0 : speech.body, language, looksAhead);
  // What is left of a sentence is no lone word.
  const isRemnant = kept !== message && !isTyped(field) && !hasDigit(kept.text);
  const reading = isRemnant ? undefined : read(narrowed(meant, kept));
  // The whole of what was offered is masked, and not only the part that was read.
  return reading && 'rejected' in reading && field.masking && kept !== message
    ? { ...reading, text: message.text }
    : reading;
}

/** Reads a message as the answer to the question just asked. It may be a request instead. */
export function readReply(field: Field, whole: Reply): Reading | 'request' {
  const { kind } = profileOf(field, whole.language);
  const reply = kind === 'story' ? whole : beforeQuestion(whole, field);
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

  const reading = readValue(field, reply);
  if (reading && 'value' in reading) return reading;
  const triedToAnswer = hasDigit(message.text) && !speech.opener;
  const asks = speech.opener === 'errand' || (message.text.includes('?') && message.words.length > 0);
  return !triedToAnswer && !message.text.includes('@') && (asks || reply.topic())
    ? 'request'
    : (reading ?? rejection);
}
