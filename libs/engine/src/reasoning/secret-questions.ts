import { derived, type Program } from '@handback/language';
import type { Utterance } from '../session';
import type { Turn } from '../turn';
import { secretNamesOf, spaced, withhold } from './privacy';

/** A remote agent's fields are unknown, so its questions are held against these too. */
const COMMON_SECRETS = [
  'pass(?:word|code|phrase)',
  'pin(?! ?code)',
  'cv[vc]',
  'otp',
  'ssn',
  '(?:security|verification|one.time|\\S+.digit) code',
  '(?:card|social security) number',
];

const BIDDING = String.raw`(?:^\W*|, |\b(?:please|kindly|now|just|you|you to) )(?:enter|type|give|provide|confirm|share|send|repeat|tell)`;
const ASKING = String.raw`(?:${BIDDING}|\bwhat(?: is|.s)|\b(?:i|we)(?:.ll| will| also| just)? need|\b(?:may|can|could) (?:i|we) (?:have|get))\b`;
const WARNING = /\b(?:never|not|don.t)\b/;
const NO_SECRET = /^\W*(?:yes|no|ok|okay|sure|why|cancel|stop|help|never mind|i don.t know)\W*$/i;

/** "Please enter your PIN", or only "Your PIN?" */
function requestFor(names: string[]): RegExp {
  const name = String.raw`(?<!\p{L})(?:${names.join('|')})(?!\p{L})`;
  return new RegExp(String.raw`${ASKING}.{0,30}?${name}|^\W*(?:and )?(?:your )?${name}\W*(?:please)?$`, 'u');
}

const requestsOf = derived((program: Program): { declared?: RegExp; any: RegExp } => {
  const names = secretNamesOf(program);
  return {
    declared: names.length ? requestFor(names) : undefined,
    any: requestFor([...names, ...COMMON_SECRETS]),
  };
});

/** Whether words that no author wrote, a model's or a remote agent's, ask the customer for a secret. */
export function asksForSecret(program: Program, text: string, kind: 'declared' | 'any'): boolean {
  const request = requestsOf(program)[kind];
  if (!request) return false;
  const sentences = spaced(text).split(/[.?!\n]/);
  return sentences.some((sentence) => request.test(sentence) && !WARNING.test(sentence));
}

/** Keeps the answer to such a question from models and logs, now and when it is said again. */
export function withholdAnswer(turn: Turn, utterance: Utterance): void {
  if (!NO_SECRET.test(utterance.text)) withhold(turn, utterance);
}
