import type { Question, Understanding } from '@handback/engine';
import { numberOf, type Intent } from '@handback/language';

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? [];

function classify(text: string, categories: Intent[]): Understanding['intent'] {
  const words = wordsOf(text);
  const match = categories.find(({ name, keywords }) =>
    wordsOf([name.text, ...keywords].join(' ')).some((word) => words.includes(word)),
  );
  return match && { category: match.name.text, confidence: 0.5 };
}

/** Reads a message with no model. */
export function understandByWords({ text, agent, asked }: Question): Understanding {
  const intent = classify(text, agent.intents.categories);
  if (text.includes('?')) return { act: 'request', intent };
  if (!asked) return { act: 'statement', intent };
  const value = ['number', 'integer', 'currency'].includes(asked.type) ? numberOf(text) : text.trim();
  return {
    act: 'statement',
    answers: { [asked.name.text]: value === undefined ? { rejected: 'gather_invalid_number' } : { value } },
  };
}
