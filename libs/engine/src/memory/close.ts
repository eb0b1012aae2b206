import type { Steps } from '../effect';
import { hasEnded } from '../session';
import type { Turn } from '../turn';
import { saveMemory } from './persistent';
import { recentInput } from './recent';
import { remember } from './remember';

/** What memory does once a turn's agents have finished. */
export function* closeMemory(turn: Turn): Steps {
  const { program, session } = turn;
  for (const frame of turn.ran) remember(turn, frame);
  yield* saveMemory(turn);
  if (program.readsRecentInput) session.recent = hasEnded(session) ? undefined : recentInput(turn);
}
