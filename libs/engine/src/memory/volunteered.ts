import { REDACT, textOf, type Agent, type Field, type Masking, type Value } from '@handback/language';
import { effectKind, type Steps } from '../effect';
import { mayHoldSecret, sensitiveFieldsOf, statesSecret } from '../reasoning/privacy';
import { activeFrame, type Utterance } from '../session';
import type { Turn } from '../turn';
import type { Question } from '../understand';
import { isSearchable, keepSecret, scrub } from './masking';

export interface SecretSearch extends Pick<Question, 'text' | 'locale' | 'timeZone' | 'now'> {
  sensitive: { agent: Agent; fields: Field[] }[];
}

export interface Volunteered {
  value?: Value;
  masking: Masking;
}

/** What the built-in understanding finds in a message for sensitive fields. No model sees it. */
export const findSecretsEffect = effectKind<SecretSearch, Volunteered[]>('find_secrets');

const MAY_HOLD_VALUE = /[\p{Nd}@]/u;

/** Masks the sensitive values that a message gives unasked, whoever has the conversation. */
export function* maskVolunteered({ program, session, now }: Turn, utterance: Utterance): Steps {
  const { text } = utterance;
  const sensitive = sensitiveFieldsOf(program);
  if (!sensitive.length) return;
  if (!program.settings.model && !MAY_HOLD_VALUE.test(text) && !mayHoldSecret(program, text)) return;

  const { locale, timeZone } = session;
  const search = { text, sensitive, locale, timeZone, now };
  const found = yield* findSecretsEffect.perform(activeFrame(session).agent, search);
  if (found.length) utterance.volunteers = true;
  const isAsWritten = ({ value }: Volunteered): boolean =>
    isSearchable(value) && scrub({ secrets: [{ text: textOf(value), shown: '' }] }, text) !== text;
  // A date, say, is stored in another form than it was written in, so only hiding it all hides it.
  if (found.length ? !found.every(isAsWritten) : statesSecret(program, text)) {
    utterance.withheld = true;
    keepSecret(session, text, REDACT);
  }
  for (const { value, masking } of found) keepSecret(session, value, masking);
}
