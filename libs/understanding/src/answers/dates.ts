import type { Reading } from '@handback/engine';
import type { Field } from '@handback/language';
import type * as Chrono from 'chrono-node/en';
import type * as Luxon from 'luxon';
import { languageOf, type Language } from '../languages/language';
import { library, remembered } from '../lazy';
import { messageOf, wordsOf } from '../message';
import type { Setting } from './read-answer';

const luxon = library<typeof Luxon>('luxon');

const parserOf = remembered(200, (locale): Chrono.Chrono => {
  const { dates } = languageOf(locale).vocabulary.libraries;
  const chrono = library<typeof Chrono>(`chrono-node/${dates}`)();
  // Where a number comes first, it is the day nearly everywhere but the United States.
  return dates === 'en' && !/^en(-(US|PH|CA))?$/i.test(locale) ? chrono.GB : chrono.casual;
});

/** The 20 of "the 20th", where no month goes with it. */
function loneDayIn(text: string, results: Chrono.ParsedResult[], language: Language): number | undefined {
  const { words, starts, ends } = messageOf(text);
  const days = words.flatMap((word, at) => {
    const [, day, suffix] = /^([0-3]?\d)(st|nd|rd|th|er)?$/.exec(word) ?? [];
    if (!day || !(suffix || language.beforeDay.has(words[at - 1]))) return [];
    const start = starts[at] ?? 0;
    if (results.some(({ index, text: found }) => start >= index && start < index + found.length)) return [];
    const next = words[at + 1];
    // "The 2nd floor" is no day.
    const standsAlone =
      next === undefined ||
      /^[,.!?;] /.test(text.slice(ends[at])) ||
      language.stopWords.has(next) ||
      language.formulas.has(next);
    return standsAlone ? Number(day) : NaN;
  });
  return days.length > 1 ? NaN : days[0];
}

/** The nearest date with that day of the month, in the field's direction. */
function nearestDay(
  day: number,
  today: Luxon.DateTime,
  temporal: Field['temporal'],
): Luxon.DateTime | undefined {
  const distance = (date: Luxon.DateTime): number => Math.abs(date.toMillis() - today.toMillis());
  return [0, 1, -1, 2, -2]
    .map((months) => today.plus({ months }).set({ day }))
    .filter(
      (date) =>
        date.day === day && (temporal === 'future' ? date >= today : temporal !== 'past' || date <= today),
    )
    .sort((a, b) => distance(a) - distance(b))[0];
}

export function readDate(
  { type, temporal }: Field,
  text: string,
  { locale, timeZone, now }: Setting,
): Reading {
  const { DateTime, FixedOffsetZone } = luxon();
  const language = languageOf(locale);
  const today = DateTime.fromMillis(now, { zone: timeZone });
  const results = parserOf(locale).parse(
    text,
    { instant: new Date(now), timezone: today.offset },
    { forwardDate: temporal === 'future' },
  );
  const days = results.filter(({ start }) => start.isCertain('day') || start.isCertain('weekday'));
  // In "Friday the 18th of January" the weekday only confirms the date.
  const confirms = ({ start: own }: Chrono.ParsedResult): boolean =>
    !own.isCertain('day') &&
    days.some(
      ({ start: full }) =>
        full.isCertain('month') &&
        DateTime.utc(full.get('year') ?? 0, full.get('month') ?? 0, full.get('day') ?? 0).weekday % 7 ===
          own.get('weekday'),
    );
  const [result, ...others] = days.filter(
    (found) => !confirms(found) || language.or.in(wordsOf(text)).length,
  );
  const invalid: Reading = { rejected: 'gather_invalid_date' };
  if (result?.end || others.some(({ start }) => start.get('day') !== result?.start.get('day')))
    return invalid;

  const start = result?.start;
  const weekday = start?.isCertain('weekday') ? start.get('weekday') : null;
  const isVague = language.vagueDates.in(wordsOf(text)).length > 0;
  const isInFull = start?.isCertain('day') && weekday === null && !isVague;
  const loneDay = isInFull ? undefined : loneDayIn(text, results, language);
  const counted = loneDay && !isVague ? nearestDay(loneDay, today, temporal) : undefined;
  // "Friday the 18th" must be both.
  if (loneDay !== undefined && (!counted || (weekday !== null && counted.weekday % 7 !== weekday)))
    return invalid;
  if (!counted && (!result || (weekday === null && language.vagueDates.in(wordsOf(result.text)).length)))
    return invalid;

  const timed =
    type === 'datetime'
      ? [...days, ...results].find((found) => found.start.isCertain('hour'))?.start
      : undefined;
  const offset = timed?.isCertain('timezoneOffset') ? timed.get('timezoneOffset') : null;
  let date = DateTime.fromObject(
    {
      year: counted?.year ?? start?.get('year') ?? undefined,
      month: counted?.month ?? start?.get('month') ?? undefined,
      day: counted?.day ?? start?.get('day') ?? undefined,
      hour: timed?.get('hour') ?? 0,
      minute: timed?.get('minute') ?? 0,
    },
    { zone: offset === null ? timeZone : FixedOffsetZone.instance(offset) },
  ).setZone(timeZone);
  const isAhead = (): boolean => date.startOf('day') > today;
  // "On Friday" and "3 March" are the latest such day when the field looks back.
  if (
    temporal === 'past' &&
    isAhead() &&
    result &&
    !result.start.isCertain('year') &&
    !language.upcoming.in(wordsOf(result.text)).length
  )
    date = date.minus(result.start.isCertain('day') ? { years: 1 } : { weeks: 1 });

  if (temporal === 'past' && isAhead()) return { rejected: 'gather_date_not_in_past' };
  if (temporal === 'future' && date < today.startOf('day')) return { rejected: 'gather_date_not_in_future' };
  const value = timed ? date.toISO({ suppressMilliseconds: true }) : date.toISODate();
  return value ? { value } : invalid;
}
