import { listSetAside } from '@handback/runner';
import { isoTime } from '@handback/runtime';
import { withRuntime } from '../connect';

const LIMIT = 1000;

export async function setAside({ data }: { data: string }): Promise<void> {
  const entries = await withRuntime(data, ({ store }) => listSetAside(store, LIMIT));
  for (const { at, kind, id, seq, reason } of entries)
    console.log([isoTime(at), kind, id, seq, reason].join('\t'));
  if (!entries.length) console.error('No input has been set aside.');
}
