import { effectKind, type Steps } from '../effect';
import { scrub } from '../memory/masking';
import { shownSaid } from '../outcome';
import type { Frame } from '../session';
import type { Said, Turn } from '../turn';
import type { ModelMessage } from './model';
import { mayHoldSecret } from './privacy';

const DEFAULT_WINDOW = 40;
/** The default window's start moves in strides, so that most turns begin as the one before did. */
const STRIDE = 10;
const MAX_HISTORY_LENGTH = 48_000;

/** The latest `count` messages of the earlier turns, masked. */
export const historyEffect = effectKind<{ count: number }, Said[]>('history');

function shownToModel(turn: Turn, { role, content, modelContext }: Said): ModelMessage {
  // A value may have turned out to be a secret since the message was logged.
  const text = scrub(turn.session, modelContext ?? content);
  if (role === 'user') return { role, content: mayHoldSecret(turn.program, text) ? '[REDACTED]' : text };
  return { role: 'assistant', content: role === 'human' ? `(A member of staff wrote:) ${text}` : text };
}

/** The end of the conversation, as far back as the agent may see. What it costs does not grow with the session. */
export function* historyOf(turn: Turn, frame: Frame, most = Infinity): Steps<ModelMessage[]> {
  const logged = turn.session.counts.messages;
  const total = logged + turn.said.length;
  const window = turn.agentOf(frame).execution.model.historyWindow;
  const start = window ? total - window : Math.ceil((total - DEFAULT_WINDOW) / STRIDE) * STRIDE;
  const from = Math.max(frame.historyFrom, start, total - most);
  const earlier = from < logged ? yield* historyEffect.perform(frame.agent, { count: logged - from }) : [];
  // A delegate's instruction stands where the customer's message would.
  const instruction: Said[] =
    turn.session.delegation && turn.utterance ? [{ role: 'user', content: turn.utterance.text }] : [];
  const current = [...instruction, ...turn.said.slice(Math.max(0, from - logged))].map((said) =>
    shownSaid(turn, said),
  );
  const messages = [...earlier, ...current].map((said) => shownToModel(turn, said));

  let length = 0;
  const cut = messages.findLastIndex(({ content }) => (length += content.length) > MAX_HISTORY_LENGTH);
  return messages.slice(Math.min(cut + 1, messages.length - 1));
}
