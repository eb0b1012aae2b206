import type { Language } from './languages/language';
import type { Formula, Opener } from './languages/vocabulary';
import { gapBefore, type Message } from './message';

/** The shape of a message, whatever it is about. */
export interface Speech {
  /** The formulas that it starts with. */
  formulas: Formula[];
  /** It holds nothing but formulas. */
  bare: boolean;
  /** How the rest starts. */
  opener?: Opener;
  /** The place of the first word after the formulas and the opener. */
  body: number;
  yes?: boolean;
}

/** These count only before a pause: "no, thanks" is a no, and "no heating upstairs" is not. */
const NEED_PAUSE: Formula[] = ['yes', 'no', 'okay', 'bye', 'decline'];

function yesOrNo(formulas: Formula[], bare: boolean): boolean | undefined {
  if (formulas.includes('unsure')) return undefined;
  const [yes, no] = [formulas.includes('yes'), formulas.includes('no')];
  if (yes || no) return yes && no ? undefined : yes;
  return bare && formulas.includes('okay') && !formulas.includes('decline') ? true : undefined;
}

export function speechOf(message: Message, language: Language): Speech {
  const { words } = message;
  const formulas: Formula[] = [];
  let at = 0;
  for (let match = language.formulas.at(words, 0); match; match = language.formulas.at(words, at)) {
    const { to, value } = match;
    const gap = gapBefore(message, to);
    // "Y-12" and "hi@example.com" are one word to a reader.
    if (to < words.length && !/[\s,]/.test(gap)) break;
    if ((language.openers.at(words, at)?.to ?? 0) > to) break;
    const pauses =
      to === words.length ||
      gap.trim() !== '' ||
      language.plainAnswers.has(words[at] ?? '') ||
      (language.formulas.at(words, to) ?? language.openers.at(words, to)) !== undefined;
    if (NEED_PAUSE.includes(value) && !pauses && !(value === 'decline' && to - at > 1)) break;
    formulas.push(value);
    at = to;
  }
  const bare = at === words.length;
  let opener: Opener | undefined;
  for (let match = language.openers.at(words, at); match; match = language.openers.at(words, at)) {
    if (match.to < words.length && !/\s/.test(gapBefore(message, match.to))) break;
    [opener, at] = [match.value, match.to];
    if (opener !== 'leadIn') break;
  }
  const thumb = !words.length && message.text.includes('👍') ? true : undefined;
  // "Yes, but not today" is neither.
  const hedged =
    !bare && formulas.at(-1) === 'filler' && words.slice(at).some((word) => language.negations.has(word));
  const yes = thumb ?? yesOrNo(formulas, bare);
  return { formulas, bare, opener, body: at, yes: yes && hedged ? undefined : yes };
}

/** Whether one of the few words before `at`, in the same clause, denies it. */
export function isNegated(message: Message, at: number, language: Language, reach = 3): boolean {
  for (let before = at - 1; before >= Math.max(0, at - reach); before--) {
    if (/[.,;!?]/.test(gapBefore(message, before + 1))) return false;
    if (language.negations.has(message.words[before])) return true;
  }
  return false;
}

export function asksForPerson(message: Message, language: Language): boolean {
  const { words } = message;
  const { people, contact, beforePerson, formulas, stopWords } = language;
  const named = people.in(words);
  if (!named.length) return false;
  const isAside = (at: number): boolean =>
    beforePerson.has(words[at]) || formulas.has(words[at]) || words[at] === 'now';
  const others = words.length - named.reduce((sum, { from, to }) => sum + to - from, 0);
  const alone =
    words.length < 8 &&
    words.filter((_, at) => isAside(at) && !named.some(({ from, to }) => at >= from && at < to)).length ===
      others;
  if (alone) return !isNegated(message, named[0]?.from ?? 0, language);

  return contact.in(words).some(({ from, to }) => {
    let at = to;
    while (!people.at(words, at) && at < to + 6 && beforePerson.at(words, at))
      at = beforePerson.at(words, at)?.to ?? at;
    const person = people.at(words, at);
    if (!person || isNegated(message, from, language)) return false;
    const end = people.skip(words, at);
    const next = words[end];
    if (next === undefined || gapBefore(message, end).trim()) return true;
    if (language.vaguePeople.has(words[at] ?? '') && to - from === 1) return false;
    // "I need a manager account" is about an account.
    return stopWords.has(next) || formulas.has(next) || !language.concepts.has(language.stem(next));
  });
}
