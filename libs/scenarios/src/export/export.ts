import { DAY, HOUR, MINUTE, SECOND } from '@handback/contracts';
import { scrub, scrubCredentials, type Session } from '@handback/engine';
import type { Program, Values } from '@handback/language';
import {
  causeOf,
  isoTime,
  type Cause,
  type Runtime,
  type SessionRef,
  type TurnRecord,
} from '@handback/runtime';
import { Document } from 'yaml';
import { actionOf } from './actions';
import { Answers, type Written } from './answers';
import { expectationsOf } from './expectations';
import { messageOf, Placeholders, REDACTED } from './placeholders';

/** One step, and the turns that it stands for. */
interface Draft {
  action: Written;
  records: TurnRecord[];
}

const UNITS = Object.entries({ d: DAY, h: HOUR, m: MINUTE, s: SECOND });

function lengthOf(seconds: number): string {
  const [unit, size] = UNITS.find(([, each]) => (seconds * SECOND) % each === 0) as [string, number];
  return `${(seconds * SECOND) / size}${unit}`;
}

/** The test's clock, in whole seconds. It has reached each deadline that fired, and errs towards early otherwise. */
class Clock {
  private lead = 0;

  constructor(private now: number) {}

  until(at: number, isDeadline: boolean): string | undefined {
    const seconds = isDeadline
      ? Math.ceil((at + this.lead - this.now) / SECOND)
      : Math.floor((at - this.now) / SECOND);
    this.now += Math.max(0, seconds) * SECOND;
    this.lead = Math.max(0, this.now - at);
    return seconds > 0 ? lengthOf(seconds) : undefined;
  }
}

/** A test's `CONNECTOR_ACTION` is answered within the step that opens its task, however late the real one was. */
function addConnectorCall(drafts: Draft[], taskId: string, { traced }: TurnRecord): void {
  drafts
    .flatMap(({ records }) => records)
    .find((record) => record.traced.some(({ data }) => data['taskId'] === taskId))
    ?.traced.push(...traced);
}

class Writer {
  private readonly notes = new Set<string>();
  private readonly placeholders: Placeholders;
  private readonly deskEvents = new Set<string>();

  constructor(
    private readonly program: Program,
    private readonly session: Session,
    private readonly turns: [TurnRecord, Cause][],
  ) {
    this.placeholders = new Placeholders(
      program,
      session,
      turns.map(([record]) => record),
    );
  }

  private message(record: TurnRecord): unknown {
    const text = messageOf(record);
    const placeholder = this.placeholders.of(record);
    if (placeholder)
      this.notes.add(
        'The placeholders are made up. Change one that an agent must recognise, or whose message said more.',
      );
    else if (/\[(REDACTED|BLOCKED)\]/.test(text))
      this.notes.add(
        `A message was kept only as ${JSON.stringify(text)}. Put something like it in its place.`,
      );
    return placeholder ? { placeholder } : text;
  }

  private action(record: TurnRecord, { input, metadata }: Cause): Written | undefined {
    if (!input) return { customer: this.message(record), metadata };
    if (record.answer && 'refusal' in record.answer) return undefined;
    if (input.type === 'desk' && input.event.id) {
      const id = `${input.transferId} ${input.event.id}`;
      if (this.deskEvents.has(id)) return undefined;
      this.deskEvents.add(id);
    }
    return actionOf(input);
  }

  private drafts(): Draft[] {
    const clock = new Clock(this.session.createdAt);
    const drafts: Draft[] = [];
    let previous = this.session.createdAt;
    for (const [record, cause] of this.turns) {
      if (cause.input?.type === 'connector_result') {
        addConnectorCall(drafts, cause.input.taskId, record);
        continue;
      }
      const action = this.action(record, cause);
      // What follows at once, such as a desk's receipt, is part of the step that brought it about.
      const isDeadline =
        !action &&
        (cause.input?.type === 'timer' ? record.at - previous >= SECOND / 2 : record.said.length > 0);
      const time = action || isDeadline ? clock.until(record.at, isDeadline) : undefined;
      if (action) drafts.push({ action: { after: time, ...action }, records: [record] });
      else if (time) drafts.push({ action: { wait: time }, records: [record] });
      else drafts.at(-1)?.records.push(record);
      previous = record.at;
    }
    return drafts;
  }

  write(): string {
    const { program, session, turns } = this;
    const steps = this.drafts().map(({ action, records }, at, drafts) => {
      const answers = new Answers(program, (gap) => this.notes.add(gap));
      for (const record of records) answers.add(record);
      const before = drafts[at - 1]?.records.at(-1)?.state;
      return { ...action, ...answers.written(), ...expectationsOf(records, before) };
    });
    const { id, createdAt, locale, caller, metadata, stack } = session;
    const start = {
      at: isoTime(createdAt),
      agent: stack[0]?.agent === program.entry ? undefined : stack[0]?.agent,
      locale: locale === program.settings.locale ? undefined : locale,
      ...scrub(session, scrubCredentials({ caller, metadata } as Values) as Values),
      variables: turns[0]?.[1].variables,
    };
    if (JSON.stringify(start).includes(REDACTED))
      this.notes.add('A value under "start" was kept only as its mask. Make one up, if an agent needs it.');
    const { values } = this.placeholders;
    const placeholders = Object.keys(values).length ? values : undefined;
    // Quoted as YAML 1.1 needs, so that a text such as "yes" or "12:30" is plainly one.
    const document = new Document(
      { tests: [{ name: `session ${id}`, start, placeholders, steps }] },
      { compat: 'yaml-1.1', aliasDuplicateObjects: false },
    );
    const schema = 'yaml-language-server: $schema=../schemas/tests.schema.json';
    document.commentBefore = [schema, ...this.notes].map((line) => ` ${line}`).join('\n');
    return document.toString({ lineWidth: 0 });
  }
}

/** A stored session as a test file. It is made of what was kept masked, so it holds no sensitive answer. */
export async function exportSession(runtime: Runtime, ref: SessionRef): Promise<string> {
  const { session, version } = await runtime.archive.stored(ref);
  const program = await runtime.projects.program(ref.projectId, version);
  const records = await runtime.archive.records(ref, 1, session.counts.turns);
  // A value may have been said before it was known to be a secret.
  const turns = records.map((record): [TurnRecord, Cause] => [
    {
      ...record,
      ...scrub(session, { said: record.said, state: record.state }),
      traced: record.traced.map((event) => ({ ...event, data: scrub(session, event.data) })),
    },
    scrub(session, causeOf(runtime, record)),
  ]);
  return new Writer(program, session, turns).write();
}
