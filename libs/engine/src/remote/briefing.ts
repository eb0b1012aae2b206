import { isEmpty, type Route, type Values } from '@handback/language';
import type { Steps } from '../effect';
import { scrub, shownValues } from '../memory/masking';
import { historyOf } from '../reasoning/history';
import { withholdIfSecret } from '../reasoning/privacy';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';
import type { RemoteMessage } from './effect';

const ALWAYS_SENT = ['conversationSummary', 'user', 'gender', 'location'];

/** A message as a remote agent may see it. One that offers a secret unasked is masked whole, in the transcript too. */
export function textFor(turn: Turn, utterance?: Utterance): string {
  if (!utterance || utterance.sensitive) return '';
  withholdIfSecret(turn, utterance);
  return scrub(turn.session, utterance.text);
}

/** What the route gave the child's thread, and the few facts that always go along. */
export function* briefingOf(
  turn: Turn,
  parent: Frame,
  child: Frame,
  route: Route,
  utterance?: Utterance,
): Steps<RemoteMessage['briefing']> {
  const { _handoff_summary: summary, ...given } = shownValues(child);
  const known = shownValues(parent);
  const sourceOf = (name: string): string => {
    if (name === 'handoff_from' || name === 'granted_memory')
      return name === 'handoff_from' ? 'runtime' : 'grant';
    return route.set.some(({ target }) => target.text.split('.')[0] === name) ? 'set' : 'pass';
  };
  const entries = [
    ...ALWAYS_SENT.map((name) => ({ name, value: known[name], source: 'parent' })),
    { name: 'intent', value: utterance?.understood[parent.agent]?.intent, source: 'runtime' },
    { name: 'summary', value: summary, source: 'summary' },
    ...Object.entries(given).map(([name, value]) => ({ name, value, source: sourceOf(name) })),
  ].filter(({ name, value }) => !isEmpty(value) && !name.startsWith('_'));

  const context = scrub(
    turn.session,
    Object.fromEntries(entries.map(({ name, value }) => [name, value])) as Values,
  );
  turn.trace(parent, 'a2a_invocation_envelope', { to: child.agent, contextKeys: Object.keys(context) });
  return {
    context,
    provenance: Object.fromEntries(entries.map(({ name, source }) => [name, source])),
    grants: (route.grants ?? []).map(({ path, access }) => ({ path: path.text, access })),
    history: yield* historyOf(turn, child),
  };
}
