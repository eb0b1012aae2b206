import type { Understanding } from '@handback/engine';
import type { Agent, Intent } from '@handback/language';
import { perLanguage, type Language } from './languages/language';
import type { Concept } from './languages/vocabulary';
import { gapBefore, slipsOf, wordsOf, wordsOfName, type Message } from './message';
import { Phrases } from './phrases';
import { personCondition } from './prose';
import { BROADER, termsOf, type Term } from './terms';

/** The score that gives a confidence of 0.5, below which nothing matches. */
const FLOOR = 0.6;
const WEIGHTS = { name: 1.1, description: 0.8, keyword: FLOOR, synonym: 0.8, weak: 0.45, otherAction: 0.4 };

/** Things to do with a subject. An intent named for one is not meant by a message that asks for another. */
const ACTIONS: (Concept | undefined)[] = ['track', 'cancel', 'refund', 'return', 'change', 'buy'];

/** What a message does as a whole, which an intent may be named for. */
export type Role = 'person' | 'greeting' | 'sign_off';

const ROLE_NAMES = new Phrases<Role | 'aside'>()
  .addAll('escalation, escalate, handover', 'person')
  .addAll('greeting, greetings, greet, hello', 'greeting')
  .addAll('farewell, goodbye, bye, thanks', 'sign_off')
  .addAll('speak, talk, live, real, transfer, handoff', 'aside');

interface Entry {
  category: string;
  /** By stem, and by `#concept`. */
  weights: Map<string, number>;
  role?: Role;
  namedForAction: boolean;
}

interface Index {
  entries: Entry[];
  keywords: Phrases<{ category: string; length: number; order: number }>;
  /** Slips of the finger, to the word that was meant. */
  slips: Map<string, string>;
}

function roleOf({ name, description = '' }: Intent, language: Language): Role | undefined {
  const roles = termsOf(
    wordsOfName(name.text).map((word) => (language.people.has(word) ? 'escalation' : word)),
    language,
  )
    .filter(({ weak }) => !weak)
    .map(({ word }) => ROLE_NAMES.at([word], 0)?.value)
    .filter((role) => role !== 'aside');
  if (roles[0] && roles.every((role) => role === roles[0])) return roles[0];
  return personCondition(description, language) ? 'person' : undefined;
}

function entryOf(intent: Intent, language: Language): Entry {
  const role = roleOf(intent, language);
  const weights = new Map<string, number>();
  const raise = (key: string, weight: number): unknown =>
    weights.set(key, Math.max(weight, weights.get(key) ?? 0));
  const add = (terms: Term[], weight: number): void => {
    for (const { word, stem, concept, weak } of terms) {
      if (role === 'person' && language.people.has(word)) continue;
      const own = weak ? weight * WEIGHTS.weak : weight;
      raise(stem, own);
      if (concept) raise(`#${concept}`, own * WEIGHTS.synonym);
    }
  };
  const name = termsOf(wordsOfName(intent.name.text), language);
  // An intent that is called only "support" has nothing else to go by.
  const isVague = !role && name.every(({ weak }) => weak);
  if (isVague) for (const { stem } of name) raise(stem, WEIGHTS.description / name.length);
  add(name, WEIGHTS.name);
  add(termsOf(wordsOf(intent.description ?? ''), language), WEIGHTS.description);
  for (const keyword of intent.keywords) {
    const terms = termsOf(wordsOf(keyword), language);
    for (const { stem } of terms) raise(stem, WEIGHTS.keyword / terms.length);
  }
  return {
    category: intent.name.text,
    weights,
    role,
    namedForAction: name.some(({ concept }) => ACTIONS.includes(concept)),
  };
}

const indexOf = perLanguage(({ intents: { categories } }: Agent, language): Index => {
  const entries = categories.map((intent) => entryOf(intent, language));
  const counts = new Map<string, number>();
  for (const { weights } of entries)
    for (const key of weights.keys()) counts.set(key, (counts.get(key) ?? 0) + 1);
  // A word that several intents share says little about which is meant.
  for (const { weights } of entries)
    for (const [key, weight] of weights) weights.set(key, weight / Math.sqrt(counts.get(key) ?? 1));

  const index: Index = { entries, keywords: new Phrases(), slips: new Map() };
  categories.forEach(({ name, description = '', keywords }, order) => {
    for (const keyword of keywords)
      index.keywords.add(wordsOf(keyword), { category: name.text, length: keyword.length, order });
    for (const { word } of termsOf(wordsOfName([name.text, description, ...keywords].join(' ')), language))
      for (const slip of slipsOf(word))
        if (!language.stopWords.has(slip) && !counts.has(language.stem(slip))) index.slips.set(slip, word);
  });
  return index;
});

/** The words of a message, less each clause that says what the customer does not want. */
function wantedWords(message: Message, language: Language): string[] {
  let refused = false;
  return message.words.filter((_, at) => {
    if (
      refused &&
      (gapBefore(message, at).trim() || language.openers.at(message.words, at)?.value === 'wish')
    )
      refused = false;
    refused ||= language.refusals.at(message.words, at) !== undefined;
    return !refused;
  });
}

function scoreOf({ weights, namedForAction }: Entry, terms: Term[]): number {
  const counted = new Map<string, number>();
  let [asksAction, sharesAction] = [false, false];
  for (const { stem, concept } of terms) {
    const weight = Math.max(
      weights.get(stem) ?? 0,
      (concept && (weights.get(`#${concept}`) ?? weights.get(`#${BROADER[concept]}`))) ?? 0,
    );
    if (weight > (counted.get(concept ?? stem) ?? 0)) counted.set(concept ?? stem, weight);
    if (!ACTIONS.includes(concept)) continue;
    asksAction ||= concept !== 'track' && concept !== 'change';
    sharesAction ||= weight > 0;
  }
  let score = 0;
  for (const weight of counted.values()) score += weight;
  return namedForAction && asksAction && !sharesAction ? score * WEIGHTS.otherAction : score;
}

/** The keyword of the most words, then the longest, then the first declared. */
function keywordIn(words: string[], { keywords }: Index): string | undefined {
  return words
    .map((_, at) => keywords.at(words, at))
    .filter((match) => match !== undefined)
    .sort(
      (a, b) =>
        b.to - b.from - (a.to - a.from) || b.value.length - a.value.length || a.value.order - b.value.order,
    )[0]?.value.category;
}

export function classify(
  agent: Agent,
  message: Message,
  language: Language,
  role?: Role,
): Understanding['intent'] {
  if (!agent.intents.categories.length) return undefined;
  const index = indexOf(agent, language);
  const named = role && index.entries.find((entry) => entry.role === role);
  if (named) return { category: named.category, confidence: 0.9 };

  const words = wantedWords(message, language);
  const terms = termsOf(
    words.map((word) => index.slips.get(word) ?? word),
    language,
  );
  const keyword = keywordIn(words, index);
  let [category, best, second] = [keyword, 0, 0];
  for (const entry of index.entries) {
    const score = !keyword || entry.category === keyword ? scoreOf(entry, terms) : 0;
    if (score > best) [category, best, second] = [entry.category, score, best];
    else second = Math.max(second, score);
  }
  if (!category || (!keyword && (best < FLOOR || best - second < 0.01))) return undefined;
  return {
    category,
    confidence: Math.min(0.95, Math.round(100 - 100 * 0.5 ** Math.max(1, best / FLOOR)) / 100),
  };
}
