import { z } from 'zod';
import { TimeZone } from '../names';

const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const MINUTES_A_DAY = 24 * 60;

/** Minutes from midnight. A span that runs overnight closes past 1440. */
export type Span = [opens: number, closes: number];

const weekdayOf = (name = ''): number =>
  name.length < 3 ? -1 : WEEKDAYS.findIndex((weekday) => weekday.startsWith(name));

/** `mon`, `mon-fri` or `sat, sun`, as days from Monday. An unknown name gives -1. */
const daysOf = (text: string): number[] =>
  text.split(',').flatMap((part) => {
    const [first = -1, last = first, extra] = part
      .split(/[-–]/)
      .map((name) => weekdayOf(name.trim().toLowerCase()));
    if (first < 0 || last < 0 || extra !== undefined) return [-1];
    return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, offset) => (first + offset) % 7);
  });

function spanOf(text: string): Span | undefined {
  const [, ...parts] = /^(\d\d?):([0-5]\d)\s*[-–]\s*(\d\d?):([0-5]\d)$/.exec(text.trim()) ?? [];
  const [opens = NaN, closes = NaN] = [0, 2].map((at) => Number(parts[at]) * 60 + Number(parts[at + 1]));
  if (!(opens < MINUTES_A_DAY && closes <= MINUTES_A_DAY) || opens === closes) return undefined;
  return [opens, closes > opens ? closes : closes + MINUTES_A_DAY];
}

const SPANS = 'expected times such as 09:00-17:00, or 00:00-24:00 for the whole day, or closed';

const Week = z
  .record(z.string(), z.union([z.string(), z.array(z.string())], { error: SPANS }))
  .transform((written, context): Span[][] => {
    const week = WEEKDAYS.map((): Span[] => []);
    for (const [key, times] of Object.entries(written)) {
      const refuse = (message: string): void => context.addIssue({ code: 'custom', path: [key], message });
      const days = daysOf(key);
      const texts = [times].flat().flatMap((text) => (/^closed$/i.test(text) ? [] : text.split(',')));
      const spans = texts.map(spanOf).filter((span) => span !== undefined);
      if (days.includes(-1)) refuse('expected days such as mon, mon-fri or "sat, sun"');
      else if (spans.length < texts.length) refuse(SPANS);
      else for (const day of days) week[day] = spans.toSorted(([a], [b]) => a - b);
    }
    return week;
  })
  .refine((week) => week.some(({ length }) => length), 'expected at least one day that is open');

export const BusinessHours = z.strictObject({
  time_zone: TimeZone.optional().describe("The default is the project's."),
  week: Week.describe(
    'Opening times by day. A later line replaces an earlier one for the days that it names.',
  ),
  holidays: z
    .array(z.iso.date('expected a date such as 2030-12-25'))
    .max(1000)
    .default([])
    .describe('Days on which nothing opens.'),
});
export type BusinessHours = z.infer<typeof BusinessHours>;
