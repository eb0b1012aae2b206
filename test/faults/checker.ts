import { isDeepStrictEqual } from 'node:util';
import { DAY, TaskEventType } from '@handback/contracts';
import type { Outcome } from '@handback/engine';
import { readProgram, Report, type Program } from '@handback/language';
import { messagesOf, type TurnRecord } from '@handback/runtime';
import { eventually } from '../support/host';
import type { Customer } from './customer';
import { expectAlive, RUN_KINDS } from './faults';
import { outcomesOf } from './oracle';
import type { Inboxes } from './outside';
import { isSlow } from './scripts';
import { PROJECT, shop } from './shop';
import type { Check, World } from './world';

/** How long a router may go on giving new sessions the old version: its cache, and a freeze. */
const VERSION_LAG_MS = 7000;
/** The faults that can come between a payment and its journal entry. */
const CUTS_OFF = /^(kill|freeze)-(executor|other|redis)$|^cut-redis$/;
const DESK_NAMES: Record<string, string> = { open: 'transfer.opened', close: 'transfer.closed' };

const lines = (turns: Pick<Outcome, 'said'>[]): string[] =>
  turns.flatMap(({ said }) => said.map(({ role, content }) => `${role}: ${content}`));

/** Compares what happened with what the engine alone gives, and with the promises. */
export class Checker {
  private readonly programs: Program[];
  /** What should arrive outside, and may still be on its way. */
  private readonly awaited: { name: string; expected: string[]; arrived(): string[] }[] = [];

  constructor(private readonly world: World) {
    this.programs = world.deploys.map((_, edition) =>
      readProgram(shop(world.outside.url, edition), new Report()),
    );
  }

  private same(check: Check, name: string, actual: unknown, expected: unknown): void {
    if (!isDeepStrictEqual(actual, expected))
      this.world.find(check, `${name}: got ${JSON.stringify(actual)}, expected ${JSON.stringify(expected)}`);
  }

  /** The edition of the first reply, which the whole transcript is then held to. */
  private programOf({ name, replies, startedAt, openedAt = 0 }: Customer): Program {
    const edition = Number(/Edition (\d+)/.exec(JSON.stringify(replies[0]))?.[1] ?? 0);
    const [own, next] = this.world.deploys.slice(edition);
    if (!own || own.from > openedAt || (next && next.to + VERSION_LAG_MS < startedAt))
      this.world.find('version', `${name} started on edition ${edition}, which was not the current one`);
    return this.programs[edition] as Program;
  }

  private checkSale(
    { name, script: { item, request }, replies }: Customer,
    records: TurnRecord[],
    cutOff: boolean,
  ): void {
    const { world } = this;
    const { reservations, payments } = world.outside.ledger(item);
    world.figures.payments += payments;
    world.figures.repeatedReservations += Math.max(0, reservations.length - 1);
    if (isSlow(item))
      return this.same('late', `${name}, writes after the timeout`, reservations.length + payments, 0);
    if (request !== 'buy' && request !== 'order') return;
    const distinct = new Set(reservations.map(({ key, price }) => `${key} ${price}`));
    this.same('repeated', `${name}, distinct reservations`, distinct.size, 1);
    if (payments > 1 || !cutOff) this.same('repeated', `${name}, payments`, payments, 1);
    if (!cutOff) return;
    world.figures.unknownOutcomes++;
    const [from, to] = [records[0]?.at ?? 0, replies.at(-1)?.[2] ?? 0];
    if (!world.faults.some((fault) => CUTS_OFF.test(fault.kind) && fault.from <= to && fault.to >= from))
      world.find('unknown', `${name}: a payment's outcome is unknown, and no fault explains it`);
  }

  private expectOutside({ name, sessionId = '' }: Customer, outcomes: Outcome[]): void {
    const outbox = outcomes.flatMap((outcome) => outcome.outbox);
    const toDesk = outbox.flatMap((each) =>
      each.to !== 'desk'
        ? []
        : each.command.type === 'message'
          ? each.command.text
          : (DESK_NAMES[each.command.type] ?? []),
    );
    const events = outbox.flatMap((each) =>
      each.to === 'task' ? (TaskEventType.safeParse(`task.${each.change}`).data ?? []) : [],
    );
    const { desk, webhook, exchange } = this.world.outside;
    const receivers: [string, Inboxes, string[]][] = [
      ['desk', desk, toDesk],
      ['webhook', webhook, events],
      ['exchange', exchange, events],
    ];
    for (const [receiver, inboxes, expected] of receivers)
      this.awaited.push({
        name: `${name}, at the ${receiver}`,
        expected,
        arrived: () => inboxes.of(sessionId),
      });
  }

  async checkConversation(customer: Customer): Promise<void> {
    const { world } = this;
    const { name, script, sessionId = '', replies, decision } = customer;
    const records = await world.cluster.observer.archive.records({ projectId: PROJECT, sessionId });
    world.figures.turns += records.length;
    const transcript = lines(records);
    const paymentCutOff = transcript.some((line) => line.includes('outcome_unknown'));
    const price = world.outside.ledger(script.item).reservations[0]?.price;
    const outcomes = outcomesOf(this.programOf(customer), script, { price, paymentCutOff, decision });

    this.same('transcript', name, transcript, lines(outcomes));
    // Through JSON, as the record has been.
    this.same(
      'transcript',
      `${name}, final state`,
      records.at(-1)?.state,
      JSON.parse(JSON.stringify(outcomes.at(-1)?.state)),
    );
    this.same(
      'transcript',
      `${name}, turn numbers`,
      records.map(({ seq }) => seq),
      records.map((_, at) => at + 1),
    );
    this.same('stuck', `${name}, final status`, records.at(-1)?.state.status, 'completed');
    const stored = new Map(records.flatMap(messagesOf).map(({ id, content }) => [id, content]));
    for (const [place, messages] of replies) {
      const expected = outcomes[place]?.said
        .filter(({ role }) => role !== 'user')
        .map(({ content }) => content);
      this.same(
        'reply',
        `${name}, reply ${place}`,
        messages.map(({ content }) => content),
        expected,
      );
      this.same(
        'reply',
        `${name}, stored reply ${place}`,
        messages.map(({ id }) => stored.get(id)),
        expected,
      );
    }
    this.checkSale(customer, records, paymentCutOff);
    this.expectOutside(customer, outcomes);
  }

  /** Waits for deliveries that are being retried, and then for every run to be at rest. */
  async checkRest(conversations: number): Promise<void> {
    const { world } = this;
    const { store, archive, inbox } = world.cluster.observer;
    const waitFor = (holds: () => boolean | Promise<boolean>): Promise<unknown> =>
      eventually(holds, 'rest', world.options.patience * 1000).catch(() => undefined);
    await waitFor(() => this.awaited.every(({ expected, arrived }) => arrived().length >= expected.length));
    // What is due later than this is the erasure of ended sessions.
    const busy = async (): Promise<string[]> =>
      (await Promise.all(RUN_KINDS.map((kind) => store.due(kind, Date.now() + 2 * DAY, 10))))
        .flat()
        .map(({ member }) => member);
    await waitFor(async () => !(await busy()).length);
    this.same('stuck', 'Runs with work left', await busy(), []);
    for (const { name, expected, arrived } of this.awaited) this.same('delivery', name, arrived(), expected);

    const page = { offset: 0, limit: 1 };
    this.same('totals', 'Sessions', (await archive.list(PROJECT, page)).total, conversations);
    this.same('totals', 'Open tasks', (await inbox.tasks(PROJECT, { ...page, status: 'open' })).total, 0);
    for (const copy of world.cluster.copies) expectAlive(world, copy);
  }
}
