import { fieldsOf, isEmpty, type ReturnHandler, type Route, type Values } from '@handback/language';
import { respond } from '../lines/lines';
import { mask } from '../memory/masking';
import { readVariable } from '../memory/scope';
import { carry, evaluate, maskingOf, refusalOf, store } from '../memory/write';
import type { Frame } from '../session';
import type { Turn } from '../turn';

const LONGEST_TRACED = 200;

/** Pairs of the child's name and the parent's. */
function crossing(turn: Turn, child: Frame, { onReturn }: Route): [from: string, to: string][] {
  if (onReturn?.map) return onReturn.map.map(({ left, right }) => [left.text, right.text]);
  if (turn.program.settings.unmapped_returns === 'none') return [];
  const gathered = fieldsOf(turn.agentOf(child)).filter(
    ({ name }) => !maskingOf(turn, child, name.text) && !isEmpty(readVariable(turn, child, name.text)),
  );
  return gathered.map(({ name }) => [name.text, name.text]);
}

/** What the parent now holds, masked. A long value is left out: cut short, a secret in it would not be found. */
const traced = (turn: Turn, parent: Frame, names: string[]): Values =>
  Object.fromEntries(
    names.flatMap((name) => {
      const { value, masking } = carry(turn, parent, name);
      const shown = masking ? mask(value, masking) : value;
      return shown === undefined || JSON.stringify(shown).length > LONGEST_TRACED ? [] : [[name, shown]];
    }),
  );

/** Runs `clear`, `map`, `set` and the handler's `RESPOND`: all of them, or none. */
export function applyReturnEffects(
  turn: Turn,
  parent: Frame,
  child: Frame,
  route: Route,
  handler?: ReturnHandler,
): void {
  const pairs = crossing(turn, child, route);
  const clearedFields = [...(handler?.clear ?? []), ...(route.onReturn?.clear ?? [])].map(({ text }) => text);
  const assignments = route.onReturn?.set ?? [];

  for (const field of [
    ...clearedFields,
    ...pairs.map(([, to]) => to),
    ...assignments.map(({ target }) => target.text),
  ]) {
    const reason = refusalOf(turn, parent, field);
    if (reason)
      return turn.trace(parent, 'memory_error', {
        field,
        reason,
        from: child.agent,
        cancelled: 'return_effects',
      });
  }

  // Read first: the two agents may share a persistent path that is about to be cleared.
  const returned = pairs.map(([from, to]) => ({ to, ...carry(turn, child, from) }));
  const [mappedFields, preservedMappedFields, skippedFields, setFields]: [
    string[],
    string[],
    string[],
    string[],
  ] = [[], [], [], []];
  for (const field of clearedFields) store(turn, parent, field, { value: undefined });
  for (const { to, ...carried } of returned) {
    // A child that learned nothing must not erase what the parent knows.
    if (isEmpty(carried.value))
      (isEmpty(readVariable(turn, parent, to)) ? skippedFields : preservedMappedFields).push(to);
    else {
      store(turn, parent, to, carried);
      mappedFields.push(to);
    }
  }
  for (const { target, value } of assignments) {
    const carried = evaluate(turn, parent, value, child.remote && { locals: { result: child.values } });
    if (carried.value === undefined) continue;
    store(turn, parent, target.text, carried);
    setFields.push(target.text);
  }
  turn.trace(parent, 'handoff_return_handler', {
    from: child.agent,
    handler: handler?.name.text,
    mappedFields,
    preservedMappedFields,
    skippedFields,
    setFields,
    clearedFields,
    values: traced(turn, parent, [...mappedFields, ...setFields]),
  });
  if (handler?.respond) respond(turn, parent, handler.respond);
}
