/** Subjects of customer service that go by many words. They are the same in every language. */
export type Concept =
  | 'order'
  | 'delivery'
  | 'track'
  | 'billing'
  | 'refund'
  | 'return'
  | 'cancel'
  | 'change'
  | 'buy'
  | 'dispute'
  | 'account'
  | 'password'
  | 'address'
  | 'email'
  | 'phone'
  | 'postcode'
  | 'name'
  | 'fault'
  | 'booking'
  | 'loan'
  | 'income'
  | 'medicine'
  | 'price'
  | 'customer'
  | 'card'
  | 'date';

/** Whole utterances that carry no value of their own. */
export type Formula = 'yes' | 'no' | 'okay' | 'greeting' | 'thanks' | 'bye' | 'decline' | 'unsure' | 'filler';

/** How a sentence starts: it asks, it wants something done, it wants a thing, or it leads up to a value. */
export type Opener = 'question' | 'errand' | 'wish' | 'leadIn';

/** What there is to know of one language. Each text is a list in the notation of `Phrases.addAll`. */
export interface Vocabulary {
  /** The names of this language in the stemming, number and date libraries. */
  libraries: { stemmer: string; numbers: string; dates: string };
  formulas: Record<Formula, string>;
  openers: Record<Opener, string>;
  concepts: Record<Concept, string>;
  /** Words that say nothing of a message's subject. */
  stopWords: string;
  /** Words that hint at a subject and never settle it. */
  weakWords: string;
  negations: string;
  /** What follows these is not wanted. */
  refusals: string;
  /** These rule out the value after them, as a negation does. */
  exclusions: string;
  but: string;
  /** Set phrases whose words do not mean what they do alone. */
  idioms: string;
  please: string;
  /** A yes or a no that stays one when the sentence runs on. */
  plainAnswers: string;
  people: string;
  /** These ask for a person only after "speak to": "I need someone to fix it" does not. */
  vaguePeople: string;
  /** Verbs that ask for whoever follows them. */
  contact: string;
  /** Words that may stand between such a verb and the person. */
  beforePerson: string;
  /** In a condition: words that only say that the customer asks. */
  asks: string;
  repeatedly: string;
  otherThan: string;
  and: string;
  or: string;
  /** Between the ends of a range. */
  through: string;
  /** Pronouns and verbs that tell a sentence from a name. */
  sentenceWords: string;
  /** Between a field's name and its value. */
  links: string;
  /** These lead to a number or a code, as in "a refund of 40", and not to a text. */
  weakLinks: string;
  upcoming: string;
  /** Spans of time that name no day. */
  vagueDates: string;
  /** Before a day of the month. */
  beforeDay: string;
  /** After one's own name. */
  afterName: string;
  /** Before the place of an option in a list: "option 2". */
  beforePlace: string;
  /** Places in a list, counted from 1. The last is -1. */
  places: Record<string, number>;
  /** Ends the name of a field that holds a code. */
  codeWords: string;
  /** Takes back the previous answer. */
  meant: string;
  /** Opens a message that changes the previous answer. These words are too common to count anywhere else. */
  amends: string;
  currencies: string;
  /** Number words that the number library does not write. */
  numbers: Record<string, number>;
  /** Words that change an amount in a way that is not worked out, so that it is asked for again. */
  vagueNumbers: string;
}
