import type { Reading } from '@handback/engine';
import type { Field } from '@handback/language';
import type * as Chrono from 'chrono-node/en';
import type * as Luxon from 'luxon';
import { languageOf } from '../languages/language';
import { library, remembered } from '../lazy';
import { wordsOf } from '../message';
import type { Setting } from './read-answer';

const luxon = library<typeof Luxon>('luxon');

const parserOf = remembered(200, (locale): Chrono.Chrono => {
  const { dates } = languageOf(locale).vocabulary.libraries;
  const chrono = library<typeof Chrono>(`chrono-node/${dates}`)();
  // Where a number comes first, it is the day nearly everywhere but the United States.
  return dates === 'en' && !/^en(-(US|PH|CA))?$/i.test(locale) ? chrono.GB : chrono.casual;
});

export function readDate(
  { type, temporal }: Field,
  text: string,
  { locale, timeZone, now }: Setting,
): Reading {
  const { DateTime, FixedOffsetZone } = luxon();
  const today = DateTime.fromMillis(now, { zone: timeZone });
  const results = parserOf(locale).parse(
    text,
    { instant: new Date(now), timezone: today.offset },
    { forwardDate: temporal === 'future' },
  );
  const days = results.filter(({ start }) => start.isCertain('day') || start.isCertain('weekday'));
  const [result, ...others] = days;
  if (!result || result.end || others.some(({ start }) => start.get('day') !== result.start.get('day')))
    return { rejected: 'gather_invalid_date' };

  const { start } = result;
  const timed =
    type === 'datetime'
      ? [result, ...results].find((found) => found.start.isCertain('hour'))?.start
      : undefined;
  const offset = timed?.isCertain('timezoneOffset') ? timed.get('timezoneOffset') : null;
  let date = DateTime.fromObject(
    {
      year: start.get('year') ?? undefined,
      month: start.get('month') ?? undefined,
      day: start.get('day') ?? undefined,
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
    !start.isCertain('year') &&
    !languageOf(locale).upcoming.in(wordsOf(result.text)).length
  )
    date = date.minus(start.isCertain('day') ? { years: 1 } : { weeks: 1 });

  if (temporal === 'past' && isAhead()) return { rejected: 'gather_date_not_in_past' };
  if (temporal === 'future' && date < today.startOf('day')) return { rejected: 'gather_date_not_in_future' };
  const value = timed ? date.toISO({ suppressMilliseconds: true }) : date.toISODate();
  return value ? { value } : { rejected: 'gather_invalid_date' };
}
