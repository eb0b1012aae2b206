import {
  decide,
  DELEGATE_TIMEOUT,
  nextDeadline,
  openSession,
  runErrand,
  type DelegateRequest,
  type Effect,
  type Input,
  type Outcome,
  type Question,
  type Steps,
  type ToolReply,
  type ToolRequest,
} from '@handback/engine';
import type { Program } from '@handback/language';
import { OUTCOME_UNKNOWN } from '@handback/tools';
import { understandByWords } from '@handback/understanding';
import { isSlow, type Move, type Script } from './scripts';
import { PROJECT } from './shop';

/** All that a script leaves open. The checker tests each of these by itself. */
export interface Luck {
  /** The quote that the back end was first asked to reserve at. */
  price?: string;
  paymentCutOff: boolean;
  decision?: string;
}

function toolReply(name: string, { args }: ToolRequest, { price = '', paymentCutOff }: Luck): ToolReply {
  if (name === 'quote') return { result: { price } };
  if (name === 'reserve') return { result: { hold: `H-${String(args['item'])}` } };
  return paymentCutOff ? { error: OUTCOME_UNKNOWN } : { result: { receipt: `R-${String(args['item'])}` } };
}

function inputOf(move: Move, { decision = '' }: Luck): Input {
  if (move.type === 'say') return { type: 'message', text: move.text };
  if (move.type === 'desk') return { type: 'desk', event: { ...move.event, name: 'Desk' } };
  if (move.type === 'lapse') return { type: 'timer' };
  const resolution = { decision, respondedBy: 'reviewer' };
  return { type: 'task', command: { type: 'resolve', resolution, apply: true, source: 'api' } };
}

/** Runs engine code to its end. */
export function runAlone<Result>(steps: Steps<Result>, resultOf: (effect: Effect) => unknown): Result {
  let next = steps.next();
  while (!next.done) next = steps.next(resultOf(next.value));
  return next.value;
}

/** The outcome of each move on the engine alone: no store, broker, lease or journal. */
export function outcomesOf(program: Program, { item, moves }: Script, luck: Luck): Outcome[] {
  const host = { now: 0, random: () => 0 };
  function resultOf({ kind, target, request }: Effect): unknown {
    if (kind === 'understand') return understandByWords(request as Question);
    if (kind === 'tool') return toolReply(target, request as ToolRequest, luck);
    if (kind !== 'delegate') throw new Error(`The shop asked for the effect "${kind}".`);
    if (isSlow(item)) return DELEGATE_TIMEOUT;
    return runAlone(runErrand(program, structuredClone(request as DelegateRequest), host), resultOf);
  }
  const session = openSession(program, { id: 's-oracle', projectId: PROJECT }, host);
  return moves.map((move) => {
    if (move.type === 'lapse') host.now = nextDeadline(program, session)?.at ?? host.now;
    return runAlone(decide(program, session, inputOf(move, luck), host), resultOf);
  });
}
