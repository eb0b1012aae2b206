import type { TraceEvent } from '@handback/client';
import type { Tone } from '../ui/facts';
import { plain, words } from '../ui/format';

/** A value at a boundary between agents, and what became of it. */
export interface Crossing {
  name: string;
  value?: string;
  fate: 'crossed' | 'skipped' | 'blocked';
  why?: string;
}

/** A trace event in an author's words. */
export interface Step {
  title: string;
  tone?: Tone;
  note?: string;
  crossings?: Crossing[];
}

type Data = TraceEvent['data'];

const crossed = (values: unknown): Crossing[] =>
  Object.entries(values ?? {}).map(([name, value]) => ({ name, value: plain(value), fate: 'crossed' }));

const named = (names: unknown, fate: Crossing['fate'], why?: string): Crossing[] =>
  ((names ?? []) as string[]).map((name) => ({ name, fate, why }));

const KEPT = 'empty, so the parent keeps its own';

const DELEGATE_OUTCOMES: Record<string, Pick<Crossing, 'fate' | 'why'> | undefined> = {
  overwrite: { fate: 'crossed', why: "replaces the parent's" },
  cleared: { fate: 'crossed', why: "clears the parent's" },
  preserved: { fate: 'skipped', why: KEPT },
  skipped: { fate: 'skipped', why: 'the delegate did not return it' },
  blocked: { fate: 'blocked', why: 'the parent may not write this name' },
};

const returnedByDelegate = (fields: unknown): Crossing[] =>
  (fields as { name: string; target: string; outcome: string; value?: unknown }[]).map(
    ({ name, target, outcome, value }) => ({
      name: name === target ? name : `${name} → ${target}`,
      value: value === undefined ? undefined : plain(value),
      fate: 'crossed',
      ...DELEGATE_OUTCOMES[outcome],
    }),
  );

const told = (code: unknown): string | undefined => (code ? words(plain(code)) : undefined);
const quoted = (text: unknown): string | undefined => (text ? `“${plain(text)}”` : undefined);

const STEPS: Record<string, ((data: Data) => Step | undefined) | undefined> = {
  handoff: ({ from, to, returnExpected, reasonCode, context }) =>
    reasonCode === 'handoff_hand_back'
      ? undefined
      : {
          title: `${from} hands off to ${to}`,
          tone: 'accent',
          note: returnExpected ? undefined : 'One way: it does not come back',
          crossings: crossed(context),
        },
  handoff_completed: ({ to, outcome, cause }) =>
    outcome === 'success' ? undefined : { title: `Handoff to ${to} refused`, tone: 'bad', note: told(cause) },
  availability_refused: ({ target, condition }) => ({
    title: `The route to ${target} is switched off`,
    tone: 'warn',
    note: condition as string,
  }),
  thread_return: ({ from, to }) => ({ title: `${from} returns to ${to}`, tone: 'accent' }),
  return_to_parent: ({ from, to, forwardedMessage }) => ({
    title: `${from} hands back early to ${to}`,
    tone: 'accent',
    note: quoted(forwardedMessage),
  }),
  thread_resume: () => ({ title: 'The paused child goes on where it left off' }),
  handoff_return_timeout: ({ from, to }) => ({
    title: `${from} ran out of time; ${to} goes on`,
    tone: 'warn',
  }),
  handoff_return_handler(data) {
    const values = new Map(crossed(data['values']).map(({ name, value }) => [name, value]));
    // A name that is cleared, mapped and set is shown once, with its last write.
    const written = new Map(
      [
        ...named(data['clearedFields'], 'crossed', 'cleared by the return'),
        ...named(data['mappedFields'], 'crossed'),
        ...named(data['setFields'], 'crossed', 'set by the return'),
      ].map((each) => [each.name, { ...each, value: values.get(each.name) }]),
    );
    const crossings = [
      ...written.values(),
      ...named(data['preservedMappedFields'], 'skipped', KEPT),
      ...named(data['skippedFields'], 'skipped', 'the child has no value for it'),
    ];
    return { title: `${crossings.length ? 'Values' : 'No values'} from ${data['from']}`, crossings };
  },
  memory_error: ({ field, fields = [field], reason, cancelled }) => ({
    title: cancelled ? 'A blocked write cancels all that the return brings' : 'A write is blocked',
    tone: 'bad',
    crossings: named(fields, 'blocked', told(reason)),
  }),
  resume_intent: ({ resumeMessage }) => ({
    title: 'Message replayed',
    tone: 'info',
    note: quoted(resumeMessage),
  }),
  resume_intent_skipped: ({ reason }) => ({ title: 'Nothing is replayed', tone: 'warn', note: told(reason) }),
  resume_intent_depth_limit: ({ limit }) => ({
    title: `Replay stopped at its limit of ${limit}`,
    tone: 'bad',
  }),
  delegate_start: ({ to, purpose }) => ({
    title: `Delegated to ${to}`,
    tone: 'accent',
    note: purpose as string,
  }),
  delegate_return_mapping: ({ from, fields }) => ({
    title: `Values from ${from}`,
    crossings: returnedByDelegate(fields),
  }),
  delegate_complete: ({ to, success, error }) =>
    success ? undefined : { title: `${to} failed`, tone: 'bad', note: plain(error) },
  tool_call: ({ toolName, success, error }) =>
    success
      ? { title: `Called ${toolName}` }
      : { title: `${toolName} failed`, tone: 'bad', note: plain(error) },
  escalation: ({ reason, priority, context }) => ({
    title: `Escalated, ${priority} priority`,
    tone: 'warn',
    note: reason as string,
    crossings: crossed(context),
  }),
  escalation_flagged: ({ reason }) => ({
    title: 'Flagged for a person',
    tone: 'warn',
    note: reason as string,
  }),
  escalation_context_missing: ({ fields }) => ({
    title: 'Missing from the context',
    crossings: named(fields, 'skipped', 'it has no value'),
  }),
  escalation_rejected: ({ reasonCode }) => ({
    title: 'Escalation refused',
    tone: 'bad',
    note: plain(reasonCode),
  }),
  escalation_claimed: ({ claimedBy }) => ({ title: `Claimed by ${claimedBy ?? 'the desk'}` }),
  escalation_assigned: ({ assignedTo, assignedToTeam }) => ({
    title: `Assigned to ${assignedTo ?? assignedToTeam}`,
  }),
  escalation_resolved: ({ respondedBy, decision }) => ({
    title: `${respondedBy} decided: ${decision}`,
    tone: 'good',
  }),
  escalation_expired: () => ({ title: 'The task expired', tone: 'bad' }),
  escalation_cancelled: () => ({ title: 'The task was cancelled', tone: 'warn' }),
  escalation_ended: () => ({ title: 'The agent has the conversation back', tone: 'accent' }),
  agent_transfer_initiated: ({ queue }) => ({ title: `Queued for a person in ${queue}`, tone: 'warn' }),
  'agent_transfer.transfer_failed': () => ({ title: 'The transfer failed', tone: 'bad' }),
  agent_transfer_deferred: ({ reason }) => ({
    title: 'No live chat for now: it waits at the desk as a review',
    tone: 'warn',
    note: told(reason),
  }),
  agent_transfer_joined: ({ name }) => ({ title: `${name ?? 'A person'} joined`, tone: 'good' }),
  agent_transfer_ended: ({ reason }) => ({ title: `The transfer ended: ${told(reason)}` }),
  sla_warning: () => ({ title: 'The task is at risk', tone: 'warn' }),
  sla_breached: () => ({ title: 'A target was missed', tone: 'bad' }),
  sla_raised: () => ({ title: 'The task was raised a level', tone: 'warn' }),
  guardrail_violation: () => ({ title: 'A guardrail stepped in', tone: 'bad' }),
  session_reset: () => ({ title: 'The session was reset' }),
  error: ({ message }) => ({ title: 'Error', tone: 'bad', note: message as string }),
};

/** Nothing for an event that is only detail. */
export const stepOf = ({ type, data }: TraceEvent): Step | undefined => STEPS[type]?.(data);
