import type { Session } from '@handback/engine';
import { fieldsOf, type Field, type Program } from '@handback/language';
import type { TurnRecord } from '@handback/runtime';
import { readAnswer } from '@handback/understanding';

export const REDACTED = '[REDACTED]';

export const messageOf = ({ said }: TurnRecord): string =>
  said.find(({ role }) => role === 'user')?.content ?? REDACTED;

interface Answer {
  field: Field;
  at: number;
  wasTaken: boolean;
  /** The value's mask, if it was taken. */
  shown?: string;
}

const DIGITS = '7391582046';
const USUAL = [
  ...[4, 6, 3, 5, 8, 9, 10].map((length) => DIGITS.slice(0, length)),
  '4242424242424242',
  'someone@example.com',
  '+1 202 555 0173',
  '1980-03-14',
  '2099-03-14',
  'yes',
];
const UNFIT = ['7', 'zzz', '?!'];

/** Made-up text of a secret's form. Where a mask shows part of the secret, so does this. */
function lookalikes({ text, shown }: NonNullable<Session['secrets']>[number]): string[] {
  const isShown = (at: number): boolean => shown.length === text.length && shown[at] === text[at];
  return [...DIGITS].map((_, shift) =>
    text.replace(/[\p{L}\p{N}]/gu, (character, at: number) => {
      if (isShown(at)) return character;
      if (/\p{N}/u.test(character)) return DIGITS[(at + shift) % DIGITS.length] as string;
      return /\p{Lu}/u.test(character) ? 'X' : 'x';
    }),
  );
}

/** Stands a made-up answer in for each sensitive one: one that its field takes, or refuses, as it did the real one. */
export class Placeholders {
  readonly values: Record<string, string> = {};
  private readonly used = new Set<string>();

  constructor(
    private readonly program: Program,
    private readonly session: Session,
    private readonly records: TurnRecord[],
  ) {}

  private candidates(field: Field, shown: string): string[] {
    const alike = (this.session.secrets ?? []).filter((secret) => secret.shown === shown).flatMap(lookalikes);
    // A secret's form says something about it, so it is used only where a mask shows it or nothing else fits.
    const usual = [...field.options, ...USUAL];
    return field.masking?.display === 'mask' ? [...alike, ...usual] : [...usual, ...alike];
  }

  private add(stem: string, value: string): string {
    let name = stem;
    for (let count = 2; Object.hasOwn(this.values, name); count++) name = `${stem}_${count}`;
    this.values[name] = value;
    return name;
  }

  /** The first sensitive field that took or refused a value in this turn. */
  private answerIn({ traced, at }: TurnRecord): Answer | undefined {
    for (const { type, agent, data } of traced) {
      const asker = ['dsl_collect', 'gather_rejected'].includes(type) && this.program.agents.get(agent);
      const field =
        asker && fieldsOf(asker).find(({ name, masking }) => masking && name.text === data['field']);
      if (field)
        return { field, at, wasTaken: type === 'dsl_collect', shown: data['value'] as string | undefined };
    }
    return undefined;
  }

  private madeUp({ field, at, wasTaken, shown }: Answer, mask: string): string {
    const { locale, timeZone, secrets = [] } = this.session;
    const made = [...(wasTaken ? [] : UNFIT), ...this.candidates(field, shown ?? mask)].find(
      (text) =>
        'value' in readAnswer(field, text, { locale, timeZone, now: at }) === wasTaken &&
        !secrets.some((secret) => secret.text === text) &&
        !this.used.has(text),
    );
    if (made) this.used.add(made);
    return made ?? REDACTED;
  }

  private maskIn(message: string): string | undefined {
    const masks = [REDACTED, ...(this.session.secrets ?? []).map(({ shown }) => shown)];
    return masks.includes(message) ? message : masks.find((mask) => message.includes(mask));
  }

  /** Gives the placeholder's name, if this turn's message gave a sensitive field its value. */
  of(record: TurnRecord): string | undefined {
    const message = messageOf(record);
    const mask = this.maskIn(message);
    if (!mask) return undefined;
    // A value within a request is taken when that request is replayed, which may be some turns on.
    const replay =
      mask === message
        ? undefined
        : this.records.slice(this.records.indexOf(record)).find((turn) => this.answerIn(turn));
    const taker = replay && !this.maskIn(messageOf(replay)) ? replay : record;
    const answer = this.answerIn(record) ?? this.answerIn(taker);
    return (
      answer &&
      this.add(
        answer.field.name.text,
        message.replace(mask, () => this.madeUp(answer, mask)),
      )
    );
  }
}
