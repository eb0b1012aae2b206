import { MAX_MESSAGE_LENGTH, SECOND, type DeskEvent } from '@handback/contracts';
import type { Heard } from './adapter';
import type { Inbound } from './stored';

const MAX_SEEN = 500;
/** How long an event waits for an earlier one that is known or feared to be missing. */
export const PATIENCE_MS = 10 * SECOND;

/** Cuts text into parts of at most `limit` characters, as `size` counts them, at a line's end where it can. */
export function pieces(text: string, limit: number, size = (part: string): number => part.length): string[] {
  const parts: string[] = [];
  let [part, used] = ['', 0];
  for (const line of text.split(/(?<=\n)/))
    for (const unit of size(line) > limit ? line : [line]) {
      if (used + size(unit) > limit) {
        parts.push(part);
        [part, used] = ['', 0];
      }
      part += unit;
      used += size(unit);
    }
  return [...parts, part].filter((each) => each.trim());
}

/** Without repeats, the first copy winning, and in the order in which they happened. */
function unseen({ seen }: Inbound, events: Heard[]): Heard[] {
  const ids = new Set(seen);
  return events
    .filter(({ id }) => !ids.has(id) && ids.add(id))
    .sort((a, b) => (a.order ?? Number.MAX_VALUE) - (b.order ?? Number.MAX_VALUE));
}

export function hold(inbound: Inbound, events: Heard[], at: number): void {
  inbound.held = unseen(inbound, [...inbound.held, ...events]);
  if (inbound.held.length) inbound.heldSince ??= at;
}

/** How many held events can go on, where the desk numbers them from 1, before one is missing. */
export function unbroken({ held, reached = 0 }: Inbound): number {
  let last = reached;
  const gap = held.findIndex(({ order = last }) => {
    if (order > last + 1) return true;
    last = Math.max(last, order);
    return false;
  });
  return gap < 0 ? held.length : gap;
}

function withinLimits({ order, ...event }: Heard): DeskEvent[] {
  const named = 'name' in event ? { ...event, name: event.name?.trim().slice(0, 200) || undefined } : event;
  if (named.type !== 'said') return [named];
  return pieces(named.text, MAX_MESSAGE_LENGTH).map((text, part) => ({
    ...named,
    text,
    id: `${named.id}#${part}`,
  }));
}

/** Gives what was `read` and the first `count` held events, each once and in order. */
export function release(inbound: Inbound, read: Heard[], count = inbound.held.length): DeskEvent[] {
  const events = unseen(inbound, [...read, ...inbound.held.splice(0, count)]);
  inbound.seen = [...inbound.seen, ...events.map(({ id }) => id)].slice(-MAX_SEEN);
  inbound.reached = Math.max(inbound.reached ?? 0, ...events.map(({ order = 0 }) => order));
  if (!inbound.held.length) inbound.heldSince = undefined;
  return events.flatMap(withinLimits);
}
