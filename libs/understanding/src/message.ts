/** Text split into words. Every search runs over the words, so its cost grows only with their number. */
export interface Message {
  text: string;
  /** In lower case, with no accents or apostrophes. */
  words: string[];
  starts: number[];
  ends: number[];
}

// An elided article, as in "l'adresse", is a word of its own; "don't" is one word.
const WORD = /(?:[cdjlmnst]|qu)(?=['’]\p{L})|[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’]\p{L}+)?/giu;

export function fold(word: string): string {
  const lower = word.toLowerCase();
  if (/^[a-z\d]*$/.test(lower)) return lower;
  return lower
    .normalize('NFKD')
    .replace(/[\u0300-\u036f'’]/g, '')
    .replaceAll('ß', 'ss');
}

export function messageOf(text: string): Message {
  const message: Message = { text, words: [], starts: [], ends: [] };
  WORD.lastIndex = 0;
  for (let match = WORD.exec(text); match; match = WORD.exec(text)) {
    message.words.push(fold(match[0]));
    message.starts.push(match.index);
    message.ends.push(WORD.lastIndex);
  }
  return message;
}

export const wordsOf = (text: string): string[] => messageOf(text).words;

/** The words of `order_id` or `orderId`. */
export const wordsOfName = (name: string): string[] => wordsOf(name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' '));

/** What stands between a word and the one before it. */
export const gapBefore = ({ text, starts, ends }: Message, at: number): string =>
  text.slice(ends[at - 1] ?? 0, starts[at]);

export const hasDigit = (text: string | undefined): boolean => /\d/.test(text ?? '');

/** Takes spaces, quotes and sentence marks off both ends. */
export function trimMarks(text: string): string {
  const marks = /[\s.,;:!?¿¡"'“”‘’«»=–—]/;
  let [from, to] = [0, text.length];
  while (from < to && marks.test(text.charAt(from))) from++;
  while (to > from && marks.test(text.charAt(to - 1))) to--;
  return text.slice(from, to);
}

/** A letter dropped, doubled or swapped with the next. A changed letter too often spells another word. */
export function slipsOf(word: string): string[] {
  if (word.length < 5 || word.length > 20) return [];
  return Array.from({ length: word.length - 1 }, (_, before) => {
    const [head, letter, tail] = [word.slice(0, before + 1), word.charAt(before + 1), word.slice(before + 2)];
    return [head + tail, head + letter + letter + tail, head + tail.charAt(0) + letter + tail.slice(1)];
  }).flat();
}
