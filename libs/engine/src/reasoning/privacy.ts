import { derived, fieldsOf, REDACT, type Agent, type Field, type Program } from '@handback/language';
import { keepSecret } from '../memory/masking';
import type { Utterance } from '../session';
import type { Turn } from '../turn';

/** The sensitive fields of every agent: a customer may offer a PIN long before the agent that asks for it. */
export const sensitiveFieldsOf = derived((program: Program): { agent: Agent; fields: Field[] }[] =>
  [...program.agents.values()]
    .map((agent) => ({ agent, fields: fieldsOf(agent).filter(({ masking }) => masking) }))
    .filter(({ fields }) => fields.length),
);

/** Words of a field's name that say nothing by themselves. */
const VAGUE = new Set(
  'number num no id code value answer last first four digits of the new old current customer user account card date name'.split(
    ' ',
  ),
);
const NUMBER =
  /\p{Nd}(?:\D{0,2}\p{Nd}){2}|(?:\b(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b\W*){3}/u;
const CARD_NUMBER = String.raw`(?<!\d)\d(?:[ -]?\d){14,15}(?!\d)`;
/** "My password is locked" is a complaint, and "my password is sunshine" is not. */
const COMPLAINT = String.raw`(?:not|no|never|still|being|too|wrong|invalid|incorrect|lost|stolen|broken|gone|missing|\p{L}{3,}ed)(?![\p{L}\p{N}])`;

export const spaced = (text: string): string =>
  text
    .replace(/(?<=\p{Ll})(?=\p{Lu})|_/gu, ' ')
    .trim()
    .toLowerCase();

/** `card_pin` goes by "pin", and `card_number` only by "card number". */
export const secretNamesOf = derived((program: Program): string[] =>
  [...program.agents.values()]
    .flatMap((agent) => [...fieldsOf(agent), ...agent.memory.session])
    .filter(({ masking }) => masking)
    .flatMap(({ name }) => {
      const words = spaced(name.text).match(/\p{L}+/gu) ?? [];
      return [words.join(' '), ...words.filter((word) => !VAGUE.has(word))].filter(Boolean);
    }),
);

const patternsOf = derived((program: Program): { named: RegExp; stated: RegExp } | undefined => {
  const names = secretNamesOf(program);
  if (!names.length) return undefined;
  const name = String.raw`(?<!\p{L})(?:${names.join('|')})(?!\p{L})`;
  const stated = String.raw`${name}\s*(?:[:=]|(?:is|was)\s)\s*(?!${COMPLAINT})\S`;
  const isForCards = names.some((each) => each.includes('card'));
  return {
    named: new RegExp(name, 'u'),
    stated: new RegExp(isForCards ? `${stated}|${CARD_NUMBER}` : stated, 'u'),
  };
});

/** Errs towards yes: a message that is wrongly kept from a model is still read by the built-in understanding. */
export function mayHoldSecret(program: Program, message: string): boolean {
  const patterns = patternsOf(program);
  if (!patterns) return false;
  const text = spaced(message);
  return patterns.stated.test(text) || (patterns.named.test(text) && NUMBER.test(text));
}

const statementOf = derived((program: Program): RegExp => {
  const fields = sensitiveFieldsOf(program).flatMap((each) => each.fields);
  const anyOf = (some: Field[]): string =>
    some.flatMap(({ name }) => spaced(name.text).match(/\p{L}+$/u) ?? []).join('|') || '(?!)';
  const passwords = fields.filter(({ type }) => type === 'password');
  const valueFirst = String.raw`\p{Nd}{3}\S{0,20} (?:is|was) (?:my|the|our) (?:\p{L}+ )?(?:${secretNamesOf(program).join('|')})(?!\p{L})`;
  const word = String.raw`(?<!\p{L})(?:${anyOf(passwords)})\s*(?:[:=]|is\s)\s*(?!${COMPLAINT})\S{1,100}?(?:$|[.,;!]\s| and )`;
  return new RegExp(`${valueFirst}|${word}`, 'u');
});

/** What is plainly a secret, though it would fill no field: "2468 is my PIN", or "my password is sunshine". */
export const statesSecret = (program: Program, message: string): boolean =>
  statementOf(program).test(spaced(message));

/** The whole text becomes a secret, since a route may copy it into a variable, and so does each number in it. */
export function withhold({ session }: Turn, utterance: Utterance): void {
  utterance.withheld = true;
  for (const secret of [utterance.text, ...(utterance.text.match(/\d(?:[ -]?\d){2,}/g) ?? [])])
    keepSecret(session, secret, REDACT);
}

/** For a message that is about to leave the project. */
export function withholdIfSecret(turn: Turn, utterance: Utterance): void {
  if (!utterance.sensitive && mayHoldSecret(turn.program, utterance.text)) withhold(turn, utterance);
}
