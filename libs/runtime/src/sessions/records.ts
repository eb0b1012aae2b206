import type { TurnRecord } from './stored';

type Event = TurnRecord['traced'][number];

/** An event has its agent only where that differs from the last one's. */
type PackedEvent = [type: string, data: Event['data'], agent?: string];

/** Records are most of what the store holds, so their keys are left out. Compressing them cost a tenth of an executor's CPU. */
type Packed = [
  format: 1,
  seq: number,
  at: number,
  said: TurnRecord['said'],
  traced: PackedEvent[],
  action: TurnRecord['action'],
  state: TurnRecord['state'],
  more: Pick<TurnRecord, 'answer' | 'cause'>,
];

export function writeRecord({
  format,
  seq,
  at,
  said,
  traced,
  action,
  state,
  answer,
  cause,
}: TurnRecord): string {
  const events = traced.map(({ type, agent, data }, place): PackedEvent =>
    agent === traced[place - 1]?.agent ? [type, data] : [type, data, agent],
  );
  return JSON.stringify([format, seq, at, said, events, action, state, { answer, cause }] satisfies Packed);
}

export function readRecord(stored: string): TurnRecord {
  const [format, seq, at, said, events, action, state, { answer, cause }] = JSON.parse(stored) as Packed;
  let agent = '';
  const traced = events.map(([type, data, named]) => ({ type, agent: (agent = named ?? agent), data }));
  return { format, seq, at, said, traced, action, state, answer, cause };
}
