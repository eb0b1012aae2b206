import { z } from 'zod';
import { ShortText } from '../names';
import { SessionQuery, SessionSummary } from './sessions';
import { Success } from './values';

export const SearchQuery = SessionQuery.omit({ offset: true }).extend({
  q: ShortText.optional().describe("A session's id, a caller's userId, or words that were said."),
  cursor: z
    .string()
    .regex(/^\d{1,15}_\d{1,6}$/, 'expected the nextCursor of an earlier page')
    .optional(),
});
export type SearchQuery = z.infer<typeof SearchQuery>;

export const FoundSession = SessionSummary.extend({
  userId: z.string().optional(),
  excerpt: z.string().optional().describe("From the message that matched, or else the customer's first."),
});
export type FoundSession = z.infer<typeof FoundSession>;

export const SearchReply = Success.extend({
  sessions: z.array(FoundSession),
  nextCursor: z
    .string()
    .optional()
    .describe('Present while older sessions may be left, even on an empty page.'),
});
export type SearchReply = z.infer<typeof SearchReply>;
