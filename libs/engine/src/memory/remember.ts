import { holds, persistentAt, storedPath, textOf } from '@handback/language';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import { withWrite } from './facts';
import { writeFact } from './persistent';
import { readVariable, scopeOf } from './scope';
import { declaredMasking, evaluate, isWritable, maskingOf, store } from './write';

/** Runs an agent's `remember` entries, after a turn in which it took part. */
export function remember(turn: Turn, frame: Frame): void {
  const agent = turn.agentOf(frame);
  const options = { utterance: turn.utterance };
  for (const [index, { when, value: source, target, append, ttl }] of agent.memory.remember.entries()) {
    if (!holds(when, scopeOf(turn, frame, options))) continue;
    const path = target.text;
    const { value, masking = declaredMasking(turn, frame, path) } = evaluate(turn, frame, source, options);
    if (value == null || !isWritable(turn, frame, path)) continue;
    const current = readVariable(turn, frame, path);
    // A condition that stays true would otherwise write on every turn.
    const last = append ? frame.appended?.[index] : ttl || current == null ? undefined : textOf([current]);
    if (last === textOf([value])) continue;
    if (append) frame.appended = { ...frame.appended, [index]: textOf([value]) };

    if (persistentAt(agent, path))
      writeFact(turn, { path: storedPath(path), value, masking, append, expiresAt: ttl && turn.now + ttl });
    else {
      const { values } = withWrite({ values: { own: current ?? null } }, { path: 'own', value, append });
      store(turn, frame, path, {
        value: values['own'],
        masking: masking ?? (append && maskingOf(turn, frame, path)),
      });
    }
    turn.trace(frame, 'memory_remember', { field: path, operation: append ? 'append' : 'overwrite' });
  }
}
