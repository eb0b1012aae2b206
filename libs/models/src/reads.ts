import type { Reads } from '@handback/contracts';
import type { Consultation } from '@handback/engine';
import type { ModelReading } from './reading-prompt';

/** A reading as a test writes it, as a model would have given it for these agents. */
export function fromReads(reads: Reads, { shares }: Consultation): ModelReading {
  const { intent = {}, answers = {}, implied = {}, breaks_rule = [], holds = [], agrees } = reads;
  const forEach = <T>(make: (prose: string[]) => T[]): (T & { agent: string })[] =>
    shares.flatMap(({ question: { agent, prose } }) =>
      make(prose).map((each) => ({ ...each, agent: agent.name.text })),
    );
  return {
    act: reads.act ?? (reads.intent ? 'request' : 'statement'),
    agreement: agrees === undefined ? 'neither' : agrees ? 'yes' : 'no',
    wants_person: reads.wants_person ?? false,
    intents: forEach(() =>
      Object.entries(intent).map(([category, confidence]) => ({ category, confidence })),
    ),
    values: forEach(() =>
      Object.entries(answers).map(([field, value]) => ({
        field,
        value,
        meets_rule: !breaks_rule.includes(field),
        implied: implied[field] ?? 0,
      })),
    ),
    conditions: forEach((prose) =>
      prose.flatMap((text, at) => (holds.includes(text) ? { number: at + 1 } : [])),
    ),
  };
}

const unlessEmpty = <T extends object>(value: T): T | undefined =>
  Object.keys(value).length ? value : undefined;
const share = (number: number): number => Math.min(1, Math.max(0, number));

/** A model's reading as the trace shows it and a test writes it. Only the fields that it was told of are kept. */
export function toReads(reading: ModelReading, { shares }: Consultation): Reads {
  const values = reading.values.filter(({ field }) =>
    shares.some(({ fields }) => fields.some(({ name }) => name.text === field)),
  );
  const byField = <T>(
    found: typeof values,
    pick: (value: (typeof values)[number]) => T,
  ): Record<string, T> | undefined =>
    unlessEmpty(Object.fromEntries(found.map((value) => [value.field, pick(value)])));
  const holds = reading.conditions.flatMap(
    ({ agent, number }) =>
      shares.find(({ question }) => question.agent.name.text === agent)?.question.prose[number - 1] ?? [],
  );
  return {
    act: reading.act,
    agrees: reading.agreement === 'neither' ? undefined : reading.agreement === 'yes',
    wants_person: reading.wants_person || undefined,
    intent: unlessEmpty(
      Object.fromEntries(reading.intents.map(({ category, confidence }) => [category, share(confidence)])),
    ),
    answers: byField(values, ({ value }) => value),
    implied: byField(
      values.filter(({ implied }) => implied > 0),
      ({ implied }) => share(implied),
    ),
    breaks_rule: unlessEmpty(values.filter(({ meets_rule }) => !meets_rule).map(({ field }) => field)),
    holds: unlessEmpty(holds),
  };
}
