import type { Field } from '@handback/language';
import { ENGLISH } from '../languages/en';
import { perLanguage, type Language } from '../languages/language';
import { wordsOf, wordsOfName } from '../message';
import { Phrases } from '../phrases';
import { Subject, termsOf } from '../terms';
import { isTyped } from './read-answer';

/** What a field's declaration says of the answers to expect. */
export interface Profile {
  /** A code is an order number or the like; a phrase is a name or a place; a story is whole sentences. */
  kind: 'typed' | 'code' | 'phrase' | 'story';
  /** The customer's own question is what it asks for. */
  takesQuestions: boolean;
  /** Its prompt cannot be answered with a yes or a no. */
  isOpen: boolean;
  /** It holds a name or a place, which is never a sentence. */
  isProperName: boolean;
  /** It holds what somebody is called. */
  isPerson: boolean;
  /** The ways to name it, as keys. The short ones leave out a word of its name. */
  labels: Phrases<'full' | 'short'>;
  subject: Subject;
}

const listOf = (list: string): Phrases => new Phrases().addAll(list, true);

const STORIES =
  listOf(`reason, description, details, issue, problem, message, comment, comments, feedback, note, notes, memo,
  summary, complaint, explanation, symptoms, instructions, describe, explain, why, what happened, whats wrong, what is wrong,
  motivo, descripcion, problema, grund, beschreibung, anliegen, raison, probleme`);
const QUESTIONS = listOf(
  'question, query, request, inquiry, enquiry, topic, how can i|we help, pregunta, consulta, frage',
);
const OPEN_PROMPTS = listOf(
  'what, whats, which, where, who, when, how, cual, donde, wie, welche, wo, quel, quelle',
);
const THINGS = listOf('product, item, file, song, book, film, project, event, plan, device, app');
/** A field's name is as good without these. */
const TAILS = listOf(`${ENGLISH.codeWords}, amount, count, type, kind, value`);

/** One key for each word: its concept if it has one, so that "zip" names a postcode, or else its stem. */
export function keysOf(words: string[], language: Language): string[] {
  const stems = words.map(language.stem);
  const keys = [...stems];
  for (const { value, from, to } of language.concepts.in(stems))
    if (NAMING.includes(value)) keys.fill('', from, to)[from] = `#${value}`;
  return keys;
}

/** The concepts whose words all name the same thing. */
const NAMING = [
  'order',
  'email',
  'phone',
  'postcode',
  'name',
  'address',
  'income',
  'customer',
  'date',
  'booking',
  'refund',
  'card',
];

function labelsOf({ name, hints = [] }: Field, language: Language): Profile['labels'] {
  const labels: Profile['labels'] = new Phrases();
  const keys = keysOf(wordsOfName(name.text), language).filter(Boolean);
  const words = wordsOfName(name.text);
  const hasTail =
    keys.length > 1 && TAILS.has(words.at(-1)) && keys.at(-1) === language.stem(words.at(-1) ?? '');
  const core = hasTail ? keys.slice(0, -1) : keys;
  labels.add(keys, 'full').add(core, 'full');
  for (const hint of hints)
    if (wordsOf(hint).length <= 3) labels.add(keysOf(wordsOf(hint), language).filter(Boolean), 'full');
  if (core.length > 1) labels.add(core.slice(-1), 'short');
  if (hasTail && !language.codeWords.has(words.at(-1))) labels.add(keys.slice(-1), 'short');
  return labels;
}

export const profileOf = perLanguage((field: Field, language): Profile => {
  const name = wordsOfName(field.name.text);
  const prompt = wordsOf(field.prompt?.source ?? '');
  const said = [...name.slice(-1), '', ...prompt];
  const takesQuestions =
    QUESTIONS.has(name.at(-1)) || QUESTIONS.in(prompt).some(({ from, to }) => to - from > 1);
  const isCode =
    field.type === 'password' ||
    [name, prompt].some((words) => language.codeWords.has(words.at(-1))) ||
    /(nummer|code)$/.test(name.at(-1) ?? '') ||
    keysOf(name, language).includes('#postcode');
  const isStory = field.type === 'free_text' || (!isCode && (takesQuestions || STORIES.in(said).length > 0));
  return {
    kind: isTyped(field) ? 'typed' : isStory ? 'story' : isCode ? 'code' : 'phrase',
    takesQuestions,
    isProperName:
      field.type === 'location' ||
      keysOf(name, language).some((key) => key === '#name' || key === '#address'),
    isPerson: keysOf(name, language).includes('#name') && !name.some((word) => THINGS.has(word)),
    isOpen: !prompt.length || OPEN_PROMPTS.in(prompt).length > 0,
    labels: labelsOf(field, language),
    subject: new Subject(termsOf([...name, ...prompt], language)),
  };
});
