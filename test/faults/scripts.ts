import { Chance } from './chance';

export type Move =
  /** `hurried`: the next move follows once this one is accepted, with no wait for its reply. */
  | { type: 'say'; text: string; hurried?: boolean }
  | { type: 'desk'; seq: number; event: { type: 'said'; text: string } | { type: 'finished' } }
  /** Two reviewers answer at once. */
  | { type: 'review' }
  /** Nobody does anything until a deadline has passed. */
  | { type: 'lapse' };

const say = (text: string, hurried?: boolean): Move => ({ type: 'say', text, hurried });

/** The back end is slower with these items than a rush order can wait. */
export const isSlow = (item: string): boolean => item.startsWith('slow');

/** Each request by the word that asks for it, with the moves that follow the word. */
const REQUESTS = {
  buy: (item, chance) => [say(item, chance.oneIn(2))],
  order: (item, chance) => [say(item, chance.oneIn(2))],
  rush: (item, chance) => [say(`slow${item}`, chance.oneIn(2))],
  refund: (item) => [say(item), { type: 'review' }],
  night: (item) => [say(item), { type: 'lapse' }],
  advice: (item) => [
    say(item),
    { type: 'desk', seq: 1, event: { type: 'said', text: `About ${item}?` } },
    say(`First on ${item}`, true),
    say(`Second on ${item}`),
    { type: 'desk', seq: 2, event: { type: 'said', text: `Noted for ${item}.` } },
    { type: 'desk', seq: 3, event: { type: 'finished' } },
    say(`Back from ${item}`),
  ],
} satisfies Record<string, (item: string, chance: Chance) => Move[]>;

type Request = keyof typeof REQUESTS;

const MIX: Request[] = [
  'buy',
  'buy',
  'buy',
  'order',
  'order',
  'order',
  'advice',
  'advice',
  'refund',
  'refund',
  'rush',
  'night',
];

export interface Script {
  number: number;
  request: Request;
  item: string;
  moves: Move[];
}

/** A request, a sign-in that hands back and replays it, the request's own moves, and a goodbye. */
export function scriptOf(seed: number, number: number): Script {
  const chance = new Chance([seed, 'script', number]);
  const request = chance.pick(MIX);
  const own: Move[] = REQUESTS[request](`item${number}`, chance);
  const [first] = own;
  return {
    number,
    request,
    item: first?.type === 'say' ? first.text : '',
    moves: [say(request), say(`K${number}`, chance.oneIn(4)), ...own, say('leave')],
  };
}
