import { SessionId, type FoundSession, type SearchQuery, type SearchReply } from '@handback/contracts';
import type { Runtime } from '../runtime';
import { callerIndex, sessionIndexes } from './listings';
import type { SessionRef } from './stored';
import { summaryOf } from './views';

// No index holds words, so one request reads only so much, however many sessions there are.
const MAX_SESSIONS_READ = 200;
const MAX_TURNS_READ = 100;
/** A session may open with a turn in which the customer says nothing. */
const OPENING_TURNS = 2;
const EXCERPT = { before: 40, length: 160 };

const folded = (text: string): string => text.normalize().toLowerCase();

function excerptOf(text: string, words = ''): string {
  const start = Math.max(0, folded(text).indexOf(words) - EXCERPT.before);
  const end = start + EXCERPT.length;
  return `${start ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
}

/** Gives the session if it passes the filters and, with `words`, if someone said them. */
async function match(
  { archive }: Runtime,
  ref: SessionRef,
  { status, channel }: SearchQuery,
  words?: string,
): Promise<FoundSession | undefined> {
  const records = await archive.records(ref, 1, words ? MAX_TURNS_READ : OPENING_TURNS);
  const message = records
    .flatMap(({ said }) => said)
    .find(({ role, content }) => (words ? folded(content).includes(words) : role === 'user'));
  const stored = words && !message ? undefined : await archive.find(ref);
  if (!stored) return undefined;
  const { session } = stored;
  if ((status ?? session.status) !== session.status || (channel ?? session.channel) !== session.channel)
    return undefined;
  const userId = session.caller?.['userId'] as string | undefined;
  return { ...summaryOf(stored), userId, excerpt: message && excerptOf(message.content, words) };
}

/** Newest first. A cursor is a time of creation, and how many sessions of that very time have been read. */
export async function searchSessions(
  runtime: Runtime,
  projectId: string,
  query: SearchQuery,
): Promise<Omit<SearchReply, 'success'>> {
  const { store } = runtime;
  const { q, status, channel, cursor, limit } = query;
  const named =
    q && SessionId.safeParse(q).success && (await match(runtime, { projectId, sessionId: q }, query));
  if (named) return { sessions: [named] };

  const ofCaller = q ? [callerIndex(projectId, q)] : [];
  const isCaller = q && (await store.page(ofCaller, { offset: 0, limit: 1 })).length > 0;
  const indexes = isCaller ? ofCaller : sessionIndexes(projectId, status, channel);
  const words = q && !isCaller ? folded(q) : undefined;

  const [max, offset = 0] = cursor?.split('_').map(Number) ?? [];
  const reach = words ? MAX_SESSIONS_READ : limit;
  const page = await store.page(indexes, { max, offset, limit: reach + 1, descending: true });
  const read = await Promise.all(
    page.slice(0, reach).map(({ member }) => match(runtime, { projectId, sessionId: member }, query, words)),
  );
  const found = read.filter((each) => each !== undefined);
  const nextAt = found.length > limit ? read.indexOf(found[limit]) : read.length;
  const next = page[nextAt]?.score;
  const ties = page.slice(0, nextAt).filter(({ score }) => score === next).length;
  return {
    sessions: found.slice(0, limit),
    nextCursor: next === undefined ? undefined : `${next}_${ties + (next === max ? offset : 0)}`,
  };
}
