import type { ActionType, ErrorCode, Message } from '@handback/contracts';
import type { Agent, Delegate, Program, Values } from '@handback/language';
import type { Detour } from './lifecycle/detour';
import type { HookReply } from './lifecycle/hooks';
import type { LineKey } from './lines/lines';
import type { Ledger } from './memory/persistent';
import type { Outgoing } from './outbox';
import type { Frame, Session, Utterance } from './session';

/** Time and chance, which must be the same whenever the turn is run again. */
export interface Host {
  now: number;
  random(): number;
}

export type Said = Pick<Message, 'role' | 'content' | 'name'> & {
  /** What a model is shown in its place. */
  modelContext?: string;
};

export interface Traced {
  type: string;
  agent: string;
  data: Record<string, unknown>;
}

/** What the caller of an input other than a message is told. */
export type Answer = { data: unknown } | { refusal: ErrorCode; message: string };

const MAX_HOPS = 50;

/** Ends a turn where it stands. The message is the code to trace, and `line` is what the customer is told. */
export class Aborted extends Error {
  constructor(
    code: string,
    readonly line: LineKey,
  ) {
    super(code);
  }
}

/** Ends a turn whose agents keep passing it round. */
export class LoopLimit extends Aborted {
  constructor() {
    super('max_iterations', 'max_iterations');
  }
}

/** One input being worked on: the session as it changes, and everything said and traced on the way. */
export class Turn {
  readonly said: Said[] = [];
  readonly traced: Traced[] = [];
  readonly outbox: Outgoing[] = [];
  readonly now: number;
  /** The customer's message that started the turn. */
  utterance?: Utterance;
  messageMetadata?: Values;
  /** Set where the turn's action cannot be told from the session alone. */
  action?: ActionType;
  answer?: Answer;
  replays = 0;
  /** One-way children that have handed this turn back, and are not tried again in it. */
  readonly handedBack: string[] = [];
  /** The threads that have taken part in this turn. */
  readonly ran = new Set<Frame>();
  /** Those of them that the customer's message has reached. */
  readonly heard = new Set<Frame>();
  /** The rules and error handlers that have had their say. */
  readonly reacted = new Set<object>();
  detour?: Detour;
  hookReply?: HookReply;
  /** The `TERMINAL: false` entry that this turn's message follows. */
  lingered?: { frame: Frame; entry: number };
  /** A hook or `ON_START` is running. */
  aside?: boolean;
  ledger?: Ledger;
  readonly delegated: Delegate[] = [];
  private hops = 0;

  constructor(
    readonly program: Program,
    readonly session: Session,
    readonly host: Host,
  ) {
    this.now = host.now;
  }

  agentOf(frame: Frame): Agent {
    return (this.program.agents.get(frame.agent) ?? this.program.standIns.get(frame.agent)) as Agent;
  }

  trace(frame: Frame, type: string, data: Record<string, unknown> = {}): void {
    this.traced.push({ type, agent: frame.agent, data });
  }

  say(frame: Frame, text: string, modelContext?: string): void {
    if (!text.trim()) return;
    const said: Said = { role: 'assistant', name: frame.agent, content: text };
    this.said.push(modelContext ? { ...said, modelContext } : said);
  }

  get hasReplied(): boolean {
    return this.said.at(-1)?.role === 'assistant';
  }

  /** Counts one passing of control. */
  hop(): void {
    if (++this.hops > MAX_HOPS) throw new LoopLimit();
  }
}
