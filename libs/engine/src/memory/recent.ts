import type { Turn } from '../turn';

const RECENT_MESSAGES = 3;

/** The customer's latest messages, this turn's included. A sensitive answer is left out. */
export const recentInput = ({ session, utterance }: Turn): string[] =>
  [...(session.recent ?? []), ...(utterance && !utterance.sensitive ? [utterance.text] : [])].slice(
    -RECENT_MESSAGES,
  );
