import { fieldsOf, isEmpty, type ReturnHandler, type Route } from '@handback/language';
import { respond } from '../lines/lines';
import { readVariable } from '../memory/scope';
import { carry, evaluate, maskingOf, refusalOf, store } from '../memory/write';
import type { Frame } from '../session';
import type { Turn } from '../turn';

/** Pairs of the child's name and the parent's. */
function crossing(turn: Turn, child: Frame, { onReturn }: Route): [from: string, to: string][] {
  if (onReturn?.map) return onReturn.map.map(({ left, right }) => [left.text, right.text]);
  if (turn.program.settings.unmapped_returns === 'none') return [];
  const gathered = fieldsOf(turn.agentOf(child)).filter(
    ({ name }) => !maskingOf(turn, child, name.text) && !isEmpty(readVariable(turn, child, name.text)),
  );
  return gathered.map(({ name }) => [name.text, name.text]);
}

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
  });
  if (handler?.respond) respond(turn, parent, handler.respond);
}
