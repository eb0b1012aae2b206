import { plainDelegate, type Delegate, type DelegateCall, type Pair, type Values } from '@handback/language';
import type { Steps } from '../effect';
import { entryFor, isEnabled, traceRefusal } from '../handoff/availability';
import { scrubCredentials } from '../memory/credentials';
import { grant } from '../memory/grants';
import { carry, initialize, store, write, type Carried } from '../memory/write';
import { runOnFailure } from '../on-failure';
import { askRemote } from '../remote/delegate';
import type { Frame, Session } from '../session';
import { Turn } from '../turn';
import { delegateEffect, type DelegateResult } from './effect';
import { applyReturns, resultOf } from './returns';

const MAX_DEPTH = 10;

/** `stopped`: `ON_FAILURE` has put the conversation in a person's hands. */
export type Delegated =
  { ok: true; result: Values; stopped?: undefined } | { ok: false; error: string; stopped: boolean };

export interface Calling {
  /** The default is the customer's message. */
  instruction?: string;
  /** Further fields of the result to copy. */
  map?: Pair[];
}

/** The child's fields, by name. A source with no value is left out. */
export const inputOf = (turn: Turn, frame: Frame, { input }: Delegate): [string, Carried][] =>
  input
    .map(({ left, right }): [string, Carried] => [left.text, carry(turn, frame, right.text)])
    .filter(([, { value }]) => value != null);

/** The child sees the session's facts and shared memory, and of its parent only `INPUT`. */
function childSession(turn: Turn, parent: Frame, entry: Delegate, chain: string[]): Session {
  const {
    id,
    projectId,
    createdAt,
    activeAt,
    locale,
    timeZone,
    channel,
    caller,
    metadata,
    memory,
    secrets,
    counts,
  } = turn.session;
  const child: Frame = { agent: entry.to.text, values: {}, historyFrom: counts.messages };
  const facts = { id, projectId, createdAt, activeAt, locale, timeZone, channel, caller, metadata, secrets };
  const session: Session = {
    ...facts,
    status: 'active',
    stack: [child],
    memory: memory && { ...memory, masks: { ...memory.masks } },
    counts: { ...counts, tokens: 0 },
    delegation: { chain },
  };
  const seeding = new Turn(turn.program, session, turn.host);
  store(seeding, child, 'handoff_from', { value: parent.agent });
  for (const [name, carried] of inputOf(turn, parent, entry)) write(seeding, child, name, carried);
  grant(turn, parent, child, entry.grants);
  initialize(seeding, child);
  return session;
}

function* askChild(turn: Turn, frame: Frame, entry: Delegate, instruction?: string): Steps<DelegateResult> {
  const to = entry.to.text;
  if (!isEnabled(turn, frame, entry)) {
    traceRefusal(turn, frame, entry);
    return { ok: false, error: `${to} is not available` };
  }
  const chain = [...(turn.session.delegation?.chain ?? []), frame.agent];
  if (!turn.program.agents.has(to) && !entry.remote) return { ok: false, error: `Agent not found: ${to}` };
  if (chain.includes(to))
    return { ok: false, error: `Delegate cycle detected: ${[...chain, to].join(' > ')}` };
  if (chain.length > MAX_DEPTH)
    return { ok: false, error: `Delegates are nested more than ${MAX_DEPTH} deep` };

  const { session, utterance } = turn;
  const request = {
    session: childSession(turn, frame, entry, chain),
    instruction: instruction ?? (utterance?.sensitive ? undefined : utterance?.text),
    timeout: entry.timeout,
  };
  const result = yield* entry.remote
    ? askRemote(turn, frame, entry.remote, request)
    : delegateEffect.perform(to, request);
  for (const event of result.traced ?? [])
    turn.traced.push({ ...event, data: scrubCredentials(event.data as Values) as Values });
  session.counts.tokens += result.tokens ?? 0;
  session.secrets = result.secrets ?? session.secrets;
  return result;
}

/** Runs one `DELEGATE` entry to its end. It reads top to bottom, though another process may finish it. */
export function* runDelegate(
  turn: Turn,
  frame: Frame,
  entry: Delegate,
  { instruction, map = [] }: Calling = {},
): Steps<Delegated> {
  const to = entry.to.text;
  turn.hop();
  turn.delegated.push(entry);
  const input = JSON.stringify(inputOf(turn, frame, entry));
  turn.trace(frame, 'delegate_start', { to, purpose: entry.purpose, experienceMode: entry.experienceMode });
  const outcome = yield* askChild(turn, frame, entry, instruction);
  if (outcome.ok) {
    const result = resultOf(entry, outcome);
    if (applyReturns(turn, frame, entry, map, outcome, result)) {
      frame.delegated = { ...frame.delegated, [turn.agentOf(frame).delegates.indexOf(entry)]: input };
      turn.trace(frame, 'delegate_complete', { to, success: true, result });
      return { ok: true, result };
    }
    turn.trace(frame, 'decision', {
      decisionKind: 'delegation',
      decision: 'delegate_return_contract_unsatisfied',
      to,
    });
  }
  const error = outcome.ok ? `${to} completed without required return values` : outcome.error;
  turn.trace(frame, 'delegate_complete', { to, success: false, error });
  const subtype = /timeout/i.test(error) ? 'delegate_timeout' : 'delegate_failed';
  const fault = {
    type: subtype === 'delegate_timeout' ? 'timeout_error' : 'routing_error',
    subtype,
  } as const;
  return {
    ok: false,
    error,
    stopped: yield* runOnFailure(turn, frame, entry.onFailure, 'Delegate failed', fault),
  };
}

/** A `DELEGATE` action uses the agent's entry for that target, if it has one. */
export function* callDelegate(
  turn: Turn,
  frame: Frame,
  { to, map }: Pick<DelegateCall, 'to' | 'map'>,
): Steps<Delegated> {
  const entry = entryFor(turn, frame, turn.agentOf(frame).delegates, to.text) ?? plainDelegate(to);
  return yield* runDelegate(turn, frame, entry, { map });
}
