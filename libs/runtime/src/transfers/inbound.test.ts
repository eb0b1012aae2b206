import * as fc from 'fast-check';
import type { Heard } from './adapter';
import { hold, pieces, release, unbroken } from './inbound';
import type { Inbound } from './stored';

const said = (order: number, text = `Line ${order}`): Heard => ({
  type: 'said',
  id: `e${order}`,
  order,
  text,
});

it('passes numbered events on once and in order, however they are shuffled and repeated', async () => {
  const orders = [1, 2, 3, 4, 5, 1, 2, 3, 4, 5];
  await fc.assert(
    fc.property(fc.shuffledSubarray(orders, { minLength: orders.length }), (arrivals) => {
      const inbound: Inbound = { held: [], seen: [] };
      const passed = arrivals.flatMap((order) => {
        hold(inbound, [said(order)], 0);
        return release(inbound, [], unbroken(inbound));
      });
      expect(passed).toMatchObject([1, 2, 3, 4, 5].map((order) => ({ text: `Line ${order}` })));
    }),
  );
});

it('goes on from an event that was passed without its predecessor, and still takes that one late', () => {
  const inbound: Inbound = { held: [], seen: [] };
  hold(inbound, [said(2)], 0);
  expect(unbroken(inbound)).toBe(0);
  release(inbound, []);
  hold(inbound, [said(3), said(1)], 0);
  expect(unbroken(inbound)).toBe(2);
});

it("splits a person's reply that is longer than a message may be", () => {
  const parts = release({ held: [], seen: [] }, [said(1, 'a'.repeat(16_001))]);
  expect(parts).toMatchObject([{ id: 'e1#0' }, { id: 'e1#1', text: 'a' }]);
});

it('cuts text within the limit and between characters, and loses nothing but blank parts', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('a', '🚲', '\n', ' '), maxLength: 60 }), (text) => {
      const parts = pieces(text, 7);
      expect(parts.filter((part) => part.length > 7 || /\p{Cs}/u.test(part))).toEqual([]);
      expect(parts.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
    }),
  );
});
