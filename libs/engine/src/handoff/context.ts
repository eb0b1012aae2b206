import { fieldsOf, isEmpty, MESSAGE_NAMES, type Route, type Values } from '@handback/language';
import { render } from '../lines/lines';
import { mask } from '../memory/masking';
import { carry, evaluate, store, write, type Carried } from '../memory/write';
import type { Frame, Utterance } from '../session';
import type { Turn } from '../turn';

const AUTO_HISTORY = 5;

/** The first message that a new child may be shown. It is never shown more than its parent was. */
export function historyFrom(turn: Turn, parent: Frame, { history = 'full', summary }: Route): number {
  if (history === 'full') return parent.historyFrom;
  const count = typeof history === 'number' ? history : history === 'auto' && !summary ? AUTO_HISTORY : 0;
  return Math.max(parent.historyFrom, turn.session.counts.messages + turn.said.length - count);
}

/** Gives the child what the route names, and nothing else. Returns that in the form that a trace may show. */
export function seedContext(
  turn: Turn,
  parent: Frame,
  child: Frame,
  route: Route,
  utterance?: Utterance,
): Values {
  const context: Values = {};
  const seed = (name: string, carried: Carried): void => {
    const { value, masking } = carried;
    if (isEmpty(value) || child.given?.includes(name) || !write(turn, child, name, carried)) return;
    context[name] = masking ? mask(value, masking) : value;
  };
  store(turn, child, 'handoff_from', { value: parent.agent });
  for (const { text } of route.pass) {
    const carried = carry(turn, parent, text);
    const isMessage = carried.value === undefined && MESSAGE_NAMES.has(text) && !utterance?.sensitive;
    seed(text, isMessage ? { value: utterance?.text } : carried);
  }
  for (const { target, value } of route.set) seed(target.text, evaluate(turn, parent, value, { utterance }));
  if (route.summary)
    store(turn, child, '_handoff_summary', { value: render(turn, parent, route.summary, { utterance }) });

  const seededFields = fieldsOf(turn.agentOf(child))
    .map(({ name }) => name.text)
    .filter((name) => Object.hasOwn(context, name));
  if (seededFields.length) turn.trace(child, 'handoff_context_seed', { seededFields });
  return context;
}
