import type { Field } from '@handback/language';
import type { Language } from '../languages/language';
import { gapBefore, hasDigit, trimMarks, type Message } from '../message';
import { isNegated } from '../speech';
import { codesIn } from './codes';
import { keysOf, profileOf } from './profile';
import { isNumeric } from './read-answer';

/** A place where a message names a field and gives something for it. */
export interface Mention {
  field: Field;
  candidate: string;
  /** Where it stands in the text. */
  start: number;
  end: number;
}

interface Label {
  field: Field;
  from: number;
  to: number;
}

/** A value is looked for only this far from its field's name, and only at the first few names. */
const REACH = 40;
const MAX_LABELS = 20;

function labelsIn({ words }: Message, fields: Field[], language: Language, asked?: Field): Label[] {
  const keyed = keysOf(words, language);
  const places = keyed.map((_, at) => at).filter((at) => keyed[at]);
  const keys = keyed.filter(Boolean);
  const found = fields.flatMap((field) =>
    profileOf(field, language)
      .labels.in(keys)
      .slice(0, MAX_LABELS)
      .map(({ value, from, to }) => ({
        field,
        value,
        from: places[from] ?? 0,
        to: places[to] ?? words.length,
      }))
      // "Monthly income" does not name `annual_income`.
      .filter(({ value, from }) => value === 'full' || from === 0 || language.stopWords.has(words[from - 1])),
  );
  // Of two fields that share words, the one named more fully is meant, or else the one that was asked for.
  return found
    .filter((label) =>
      found.every(
        (other) =>
          other.field === label.field ||
          other.to <= label.from ||
          other.from >= label.to ||
          label.to - label.from > other.to - other.from ||
          (label.to - label.from === other.to - other.from &&
            (label.field === asked ||
              label.field.type === 'enum' ||
              (other.field.type === 'enum' && other.field !== asked))),
      ),
    )
    .sort((a, b) => a.from - b.from);
}

/** Where the clause that starts at `from` ends. Commas belong to addresses, lists and stories. */
function clauseEnd(message: Message, from: number, limit: number, field: Field, language: Language): number {
  const { words } = message;
  const { kind } = profileOf(field, language);
  const isLong = kind === 'story' || field.list === true || field.range === true;
  let to = from + 1;
  for (; to < limit && (isLong || to < from + REACH); to++) {
    if (isLong) continue;
    const gap = gapBefore(message, to);
    const isAbbreviation = (words[to - 1] ?? '').length <= 3 && kind === 'phrase';
    const startsClause =
      language.stopWords.has(words[to]) ||
      language.formulas.has(words[to]) ||
      language.openers.has(words[to]);
    if (/[!?;\n]/.test(gap) || (/\.\s/.test(gap) && !isAbbreviation) || (/,\s/.test(gap) && startsClause))
      break;
    if (language.negations.has(words[to]) && /\s/.test(gap)) break;
    if (language.and.has(words[to]) && language.stopWords.has(words[to + 1])) break;
  }
  // The "and my" before the next field's name.
  if (to === limit && limit < words.length)
    while (to > from + 1 && language.stopWords.has(words[to - 1])) to--;
  return to;
}

function mentionAt(
  message: Message,
  label: Label,
  limit: number,
  language: Language,
  isAsked: boolean,
): Mention | undefined {
  const { text, words, starts, ends } = message;
  const { field } = label;
  const { kind } = profileOf(field, language);
  const start = starts[label.from] ?? 0;
  if (field.type === 'enum') return { field, candidate: text, start, end: start };

  const isApart = (at: number): boolean => /[\s:#=]/.test(gapBefore(message, at));
  let from = label.to;
  while (from < limit && language.codeWords.has(words[from]) && isApart(from + 1)) from++;
  const weakLink = language.weakLinks.at(words, from);
  const link = weakLink ?? language.links.at(words, from);
  const isLinked = (link !== undefined && isApart(link.to)) || /[:=#]/.test(gapBefore(message, from));
  if (link && isApart(link.to)) from = link.to;

  const isCounted =
    isNumeric(field) &&
    !isLinked &&
    /^\d+$/.test(words[label.from - 1] ?? '') &&
    gapBefore(message, label.from) === ' ';
  if (isCounted) {
    const first = text.lastIndexOf(' ', start - 2) + 1;
    return { field, candidate: text.slice(first, start), start: first, end: ends[label.to - 1] ?? 0 };
  }
  if (
    from >= limit ||
    !isApart(from) ||
    /[,;!?]/.test(gapBefore(message, from)) ||
    isNegated(message, from + 1, language, 1)
  )
    return undefined;

  const to = clauseEnd(message, from, limit, field, language);
  const end = (ends[to - 1] ?? 0) + (/^ ?[\p{Sc})]/u.exec(gapBefore(message, to))?.[0].length ?? 0);
  const candidate = trimMarks(text.slice(ends[from - 1], end));
  const mention = { field, candidate, start, end };
  // "Order 100 pens" and "a refund of 3 items" count something else.
  const next = words[from + 1];
  const countsOther =
    /^\d+$/.test(words[from] ?? '') &&
    to > from + 1 &&
    gapBefore(message, from + 1) === ' ' &&
    !hasDigit(next) &&
    !language.stopWords.has(next) &&
    !language.formulas.has(next) &&
    !language.currencies.has(next) &&
    !/^(k|million|thousand|per)$/.test(next ?? '');

  if (kind === 'code' && !field.list) {
    if (field.type === 'password')
      return isLinked && (isAsked || hasDigit(candidate))
        ? {
            ...mention,
            candidate:
              text
                .slice(ends[from - 1])
                .trim()
                .replace(/^[:=]\s*/, '')
                .split(/\s/)[0] ?? '',
          }
        : undefined;
    const [code] = codesIn(candidate);
    if (
      !code ||
      candidate.indexOf(code) > 1 ||
      (!isAsked && (countsOther || (code.length < 3 && !isLinked && from === label.to)))
    )
      return undefined;
    return { ...mention, candidate: code, end: text.indexOf(code, ends[from - 1]) + code.length };
  }
  if (kind === 'typed')
    return (isLinked || hasDigit(words[from]) || field.type === 'email') &&
      !(isNumeric(field) && countsOther && !isAsked)
      ? mention
      : undefined;
  // "My address is wrong" gives no address.
  const looksLikeValue =
    isAsked || kind === 'story' || /^[^\p{Ll}]/u.test(candidate) || /:/.test(gapBefore(message, from));
  return isLinked && !weakLink && looksLikeValue ? mention : undefined;
}

/** What a message gives for the fields that it names, as in "my order number is A-77". */
export function mentionsIn(message: Message, fields: Field[], language: Language, asked?: Field): Mention[] {
  if (!fields.length || message.words.length < 2) return [];
  const labels = labelsIn(message, fields, language, asked);
  const mentions: Mention[] = [];
  let limit = message.words.length;
  // From the right, since a value runs up to the next name that has a value of its own.
  for (const label of labels.reverse()) {
    const mention = mentionAt(message, label, limit, language, label.field === asked);
    if (!mention) continue;
    mentions.unshift(mention);
    if (mention.end > mention.start) limit = label.from;
  }
  return mentions;
}
