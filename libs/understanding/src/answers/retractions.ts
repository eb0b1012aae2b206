import type { Language } from '../languages/language';
import { gapBefore, messageOf, type Message } from '../message';

/** What follows a change of mind within one message: the 60 of "50, no wait, 60". */
export function afterSecondThought({ text, words, ends }: Message, language: Language): Message | undefined {
  const cue = language.meant.in(words).at(-1);
  return cue && cue.from > 0 && cue.to < words.length ? messageOf(text.slice(ends[cue.to - 1])) : undefined;
}

/**
 * A message without what it rules out, as in "not A-77, A-78". With `wholeClause` a negation takes
 * all of its clause along, since "Friday doesn't work" offers no day either.
 */
export function withoutRuledOut(
  message: Message,
  from: number,
  language: Language,
  wholeClause: boolean,
): Message {
  const { text, words, starts, ends } = message;
  const { exclusions, negations, but, codeWords } = language;
  const startsClause = (at: number): boolean =>
    /[,;.!?]\s/.test(gapBefore(message, at)) || but.has(words[at]);
  let [kept, keptTo, clause] = ['', 0, from];
  for (let at = from; at < words.length; at++) {
    if (startsClause(at)) clause = at;
    // The "no" of "order no 77" denies nothing.
    const denies = negations.has(words[at]) && (wholeClause || !codeWords.has(words[at]));
    const cue = exclusions.at(words, at)?.to ?? (denies ? at + 1 : undefined);
    if (cue === undefined || (/^\S+$/.test(gapBefore(message, cue)) && cue < words.length)) continue;
    let end = cue;
    while (end < words.length && !startsClause(end)) end++;
    const cutFrom = Math.max(keptTo, starts[wholeClause && denies ? clause : at] ?? 0);
    const isValueAlone = !/\s/.test(text.slice(starts[cue], ends[end - 1]));
    if (wholeClause || isValueAlone) {
      kept += text.slice(keptTo, cutFrom);
      keptTo = ends[end - 1] ?? 0;
    }
    at = end - 1;
  }
  return keptTo ? messageOf(kept + text.slice(keptTo)) : message;
}
