import type { Agent } from '@handback/language';
import { perLanguage, type Language } from './languages/language';
import { wordsOf, wordsOfName, type Message } from './message';
import { Subject, termsOf } from './terms';

/** Whether the words say only that the customer asks for a person, and how often. */
function personClause(words: string[], language: Language): 'once' | 'twice' | undefined {
  const { people, asks, repeatedly, negations, stopWords, beforePerson, and } = language;
  let [asked, person, twice] = [false, false, false];
  for (let at = 0; at < words.length;) {
    const [again, who, ask] = [repeatedly.at(words, at), people.at(words, at), asks.at(words, at)];
    const word = words[at];
    const isAside = !negations.has(word) && (stopWords.has(word) || beforePerson.has(word) || and.has(word));
    if (!again && !who && !ask && !isAside) return undefined;
    twice ||= again !== undefined;
    person ||= who !== undefined && asked;
    asked ||= ask !== undefined && word !== 'customer';
    at = (again ?? who ?? ask)?.to ?? at + 1;
  }
  return person ? (twice ? 'twice' : 'once') : undefined;
}

/** How often the customer must ask for a person to make a condition true, when that alone is enough. */
export function personCondition(prose: string, language: Language): 'once' | 'twice' | undefined {
  const words = wordsOf(prose);
  const clauses: string[][] = [[]];
  words.forEach((word, at) => {
    // In "a person or a manager twice", the "or" starts no clause.
    const joinsPeople =
      language.people.has(words[at - 1]) &&
      !language.asks.has(words[at + 1]) &&
      [1, 2].some((ahead) => language.people.has(words[at + ahead]));
    if (language.or.has(word) && !joinsPeople) clauses.push([]);
    else clauses.at(-1)?.push(word);
  });
  const found = clauses.map((clause) => personClause(clause, language));
  // "Is verified and wants a refund or asks for a person" may need the first part too.
  if (clauses.some((clause, at) => !found[at] && clause.some((word) => language.and.has(word))))
    return undefined;
  return found.includes('once') ? 'once' : found.find(Boolean);
}

/** For "asks about something other than X": X, and all else that the agent is about. */
function subjectLeft(prose: string, agent: Agent, language: Language): Subject | undefined {
  const words = wordsOf(prose);
  const [marker] = language.otherThan.in(words);
  if (!marker || words.some((word) => language.and.has(word) && words.indexOf(word) < marker.from))
    return undefined;
  const lead = words.slice(0, marker.from);
  const saysMore = termsOf(lead, language).some(
    ({ word, weak }) => !weak && !language.asks.has(word) && word !== 'message',
  );
  if (saysMore || lead.some((word) => language.negations.has(word))) return undefined;
  const own = [agent.name.text, ...agent.fields.flatMap(({ name, options }) => [name.text, ...options])].join(
    ' ',
  );
  return new Subject(termsOf([...words.slice(marker.to), ...wordsOfName(own)], language));
}

interface Rule {
  person?: 'once' | 'twice';
  outside?: Subject;
}

const rulesOf = perLanguage((): Map<string, Rule> => new Map());

export interface Evidence {
  message: Message;
  /** How often the customer has asked for a person, when this message does. */
  person?: 'once' | 'twice';
  /** The message is a request that was made to this agent. */
  isRequest: boolean;
}

/** Judges the two kinds of condition that words alone can settle. Any other is never true without a model. */
export function proseHolds(prose: string, agent: Agent, evidence: Evidence, language: Language): boolean {
  const rules = rulesOf(agent, language);
  let rule = rules.get(prose);
  if (!rule)
    rules.set(
      prose,
      (rule = { person: personCondition(prose, language), outside: subjectLeft(prose, agent, language) }),
    );
  const { person, outside } = rule;
  if (person) return evidence.person === 'twice' || evidence.person === person;
  if (!outside || !evidence.isRequest) return false;
  const terms = termsOf(evidence.message.words, language).filter(({ weak }) => !weak);
  return terms.length > 0 && !terms.some((term) => outside.covers(term));
}
