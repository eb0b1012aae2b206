import type {
  Answered,
  Consultation,
  Consulted,
  ModelReply,
  Question,
  Reading,
  Share,
  Understanding,
} from '@handback/engine';
import type { Field } from '@handback/language';
import { readAnswer, understandByWords } from '@handback/understanding';
import { zodSchema } from 'ai';
import { ask, type Connection } from './ask';
import { ModelReading, readingPrompt } from './reading-prompt';
import { toReads } from './reads';
import { Malformed } from './request';

const READING_SCHEMA = zodSchema(ModelReading).jsonSchema;

const bare = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

function parse({ text }: ModelReply): ModelReading {
  try {
    // Servers that do not enforce the schema let a model wrap its JSON in a code fence.
    return ModelReading.parse(JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)));
  } catch {
    throw new Malformed('The reply is not the JSON that was asked for.');
  }
}

/** "42", "yes" or "C-42" after a question needs no model. */
function isBareAnswer({ text, asked, prose }: Question, { answers = {} }: Understanding): boolean {
  const reading = asked && answers[asked.name.text];
  if (!reading || !('value' in reading) || prose.length || /\s/.test(text.trim())) return false;
  if (asked.criterion || asked.strategy === 'llm') return false;
  return !['string', 'free_text', 'location'].includes(asked.type) || /\d/.test(text);
}

/** A code that the customer did not write, such as a customer number, is never taken on a model's word. */
const isInvented = ({ type, list }: Field, value: string, text: string): boolean =>
  type === 'string' && !list && /^\S*\d\S*$/.test(value) && !bare(text).includes(bare(value));

/** A model only points at a value. The field's type and rules decide, as they do without one. */
function readingOf(
  field: Field,
  { value, meets_rule, implied }: ModelReading['values'][number],
  question: Question,
): Reading | undefined {
  const inferred = field.infer && implied > 0 ? Math.min(1, implied) : undefined;
  if (!value.trim() || (!inferred && isInvented(field, value, question.text))) return undefined;
  const reading = readAnswer(field, value, question);
  if (!('value' in reading)) return inferred ? undefined : reading;
  return field.criterion && !meets_rule ? { rejected: 'gather_invalid_value' } : { ...reading, inferred };
}

function valuesOf(
  { question, fields }: Share,
  { values }: ModelReading,
  words: Understanding,
): Partial<Understanding> {
  const isTold = (name: string): boolean => fields.some((field) => field.name.text === name);
  const answers = Object.fromEntries(Object.entries(words.answers ?? {}).filter(([name]) => !isTold(name)));
  let correction = words.correction && !isTold(words.correction.field) ? words.correction : undefined;
  for (const field of [...question.open, ...question.filled]) {
    const name = field.name.text;
    const found = values.find((each) => each.agent === question.agent.name.text && each.field === name);
    const reading = found && isTold(name) && readingOf(field, found, question);
    if (!reading) continue;
    if (question.open.includes(field)) answers[name] = reading;
    else if ('value' in reading) correction ??= { field: name, value: reading.value };
  }
  return { answers: Object.keys(answers).length ? answers : undefined, correction };
}

/** What the model's reading comes to for one agent. Whatever the agent does not declare is discarded. */
function understandingOf(share: Share, reading: ModelReading, words: Understanding): Understanding {
  const { agent, prose } = share.question;
  const intentOf = ({ name, intents }: typeof agent): Understanding['intent'] => {
    const found = reading.intents.find(
      (each) =>
        each.agent === name.text &&
        intents.categories.some((category) => category.name.text === each.category),
    );
    return found && { category: found.category, confidence: Math.min(1, Math.max(0, found.confidence)) };
  };
  const holds = prose.filter((_, at) =>
    reading.conditions.some((each) => each.agent === agent.name.text && each.number === at + 1),
  );
  return {
    ...words,
    ...valuesOf(share, reading, words),
    act: reading.act === 'aside' ? 'unsure' : reading.act,
    intent: intentOf(agent) ?? (agent.intents.lexicalFallback === 'always' ? words.intent : undefined),
    // A plain no is never turned into a yes.
    yes:
      words.yes === false ? false : reading.agreement === 'neither' ? undefined : reading.agreement === 'yes',
    wantsPerson: reading.wants_person || words.wantsPerson,
    holds: holds.length ? holds : undefined,
  };
}

/** Reads a message for every agent that it may reach, in one call. Without an answer, the built-in understanding stands. */
export async function readWith(
  consultation: Consultation,
  answer: () => Promise<Answered<ModelReading>>,
): Promise<Understanding & Consulted> {
  const [own, ...others] = consultation.shares;
  const words = understandByWords(own.question);
  if (isBareAnswer(own.question, words)) return words;

  const { reply, attempts } = await answer();
  if (!reply) return { ...words, attempts };
  const ahead = others.map((share) => [
    share.question.agent.name.text,
    understandingOf(share, reply, understandByWords(share.question)),
  ]);
  return {
    ...understandingOf(own, reply, words),
    ahead: Object.fromEntries(ahead),
    attempts,
    reads: toReads(reply, consultation),
  };
}

export const read = (connection: Connection, consultation: Consultation): ReturnType<typeof readWith> =>
  readWith(consultation, async () =>
    ask(connection, {
      operation: 'extraction',
      prompt: readingPrompt(consultation),
      schema: await READING_SCHEMA,
      read: parse,
    }),
  );
