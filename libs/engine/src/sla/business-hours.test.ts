import { BusinessHours, HOUR, MINUTE } from '@handback/contracts';
import * as fc from 'fast-check';
import { Calendar } from './business-hours';

const calendarOf = (week: object, more = {}) =>
  new Calendar(BusinessHours.parse({ week, ...more }), 'Europe/Berlin');
const office = calendarOf({ 'Mon-Fri': '9:00-12:00, 13:00-17:00' }, { holidays: ['2030-01-08'] });
const nights = calendarOf({ 'mon-sun': '22:00-06:00' });
const at = Date.parse;

it.each([
  ['a lunch break', '2030-01-07T11:00+01:00', 2, '2030-01-07T14:00+01:00'],
  ['nothing when it ends at closing time', '2030-01-07T16:00+01:00', 1, '2030-01-07T17:00+01:00'],
  ['the night and a holiday', '2030-01-07T16:00+01:00', 2, '2030-01-09T10:00+01:00'],
  ['the weekend on which summer time starts', '2030-03-29T16:00+01:00', 2, '2030-04-01T10:00+02:00'],
  ['the weekend on which it ends', '2030-10-25T16:00+02:00', 2, '2030-10-28T10:00+01:00'],
])('a target skips %s', (_, from, hours, due) => {
  expect(office.add(at(from), hours * HOUR)).toBe(at(due));
});

it('counts a night shift as 7 hours when the clocks go forward, and 9 when they go back', () => {
  expect(nights.between(at('2030-03-30T12:00Z'), at('2030-03-31T12:00Z'))).toBe(7 * HOUR);
  expect(nights.between(at('2030-10-26T12:00Z'), at('2030-10-27T12:00Z'))).toBe(9 * HOUR);
});

it('is open from the opening time up to the closing time, in its own zone', () => {
  const tokyo = calendarOf({ mon: '09:00-17:00' }, { time_zone: 'Asia/Tokyo' });
  const times = ['2030-01-06T23:59Z', '2030-01-07T00:00Z', '2030-01-07T08:00Z'];
  expect(times.map((time) => tokyo.isOpen(at(time)))).toEqual([false, true, false]);
  expect(nights.isOpen(at('2030-01-08T03:00+01:00'))).toBe(true);
});

it('measures as much open time as it added', async () => {
  const minutes = (max: number) => fc.integer({ min: 1, max }).map((count) => count * MINUTE);
  await fc.assert(
    fc.property(
      fc.constantFrom(office, nights),
      minutes(525_600),
      minutes(3000),
      (calendar, offset, length) => {
        const from = at('2030-01-01') + offset;
        expect(calendar.between(from, calendar.add(from, length))).toBe(length);
      },
    ),
  );
});

it.each([[{ funday: '09:00-17:00' }], [{ mon: '9-5' }], [{ mon: '09:00-25:00' }], [{ mon: 'closed' }]])(
  'refuses the week %j',
  (week) => expect(BusinessHours.safeParse({ week }).success).toBe(false),
);
