import type { NewSession, SessionDetail } from '@handback/contracts';
import type { Input, Traced } from '@handback/engine';
import { checkProject, type Sources } from '@handback/language';
import {
  openLocal,
  settle,
  type Performer,
  type Runtime,
  type SessionRef,
  type TurnRecord,
} from '@handback/runtime';

export interface Given {
  /** The text of `handback.yaml`. */
  settings?: string;
  /** Further files, by path. */
  files?: Sources;
  opening?: NewSession;
  performers?: Performer[];
}

export const START = Date.UTC(2030, 0, 7, 9);

const open: Runtime[] = [];
afterEach(() => Promise.all(open.splice(0).map((runtime) => runtime.close())));

/** Lets source text be indented with the test that holds it. */
export function dedent(text: string): string {
  const margin = Math.min(...(text.match(/^ *(?=\S)/gm) ?? []).map(({ length }) => length));
  return text.replace(new RegExp(`^ {1,${Math.max(1, margin)}}`, 'gm'), margin ? '' : '$&').trimStart();
}

export const sourcesOf = (agents: string, { settings = '', files }: Given = {}): Sources => ({
  'agents/all.agent.abl': dedent(agents),
  'handback.yaml': dedent(settings),
  ...files,
});

/** One session on a whole runtime in memory, with a clock that only the test moves. */
export class Conversation {
  /** The latest turn. */
  last!: TurnRecord;

  constructor(
    readonly runtime: Runtime,
    readonly ref: SessionRef,
    private readonly clock: { now: number },
    private opening?: NewSession,
  ) {}

  async send(input: Input): Promise<TurnRecord> {
    const { opening } = this;
    this.opening = undefined;
    return (this.last = await this.runtime.sessions.send(this.ref, input, { opening }));
  }

  /** The customer says each text in turn. Gives the replies to the last one. */
  async say(...texts: string[]): Promise<string[]> {
    for (const text of texts) await this.send({ type: 'message', text });
    return this.last.said.filter(({ role }) => role !== 'user').map(({ content }) => content);
  }

  /** Moves the clock on. Gives what the customer was told meanwhile. */
  async wait(ms: number): Promise<string[]> {
    this.clock.now += ms;
    await settle(this.runtime);
    const records = await this.runtime.archive.records(this.ref, this.last.seq + 1);
    this.last = records.at(-1) ?? this.last;
    return records.flatMap(({ said }) => said.map(({ content }) => content));
  }

  /** The data of the latest turn's events of one type. */
  events(type: string): Traced['data'][] {
    return this.last.traced.filter((event) => event.type === type).map(({ data }) => data);
  }

  detail(): Promise<SessionDetail> {
    return this.runtime.archive.detail(this.ref);
  }
}

/** `agents` holds any number of agents. A project with errors fails the test. */
export async function given(agents: string | Sources, options: Given = {}): Promise<Conversation> {
  const sources = typeof agents === 'string' ? sourcesOf(agents, options) : agents;
  const errors = checkProject(sources).diagnostics.filter(({ severity }) => severity === 'error');
  if (errors.length)
    throw new Error(
      errors.map(({ range, code, message }) => `${range.file}:${range.line} ${code} ${message}`).join('\n'),
    );

  const clock = { now: START };
  const log = { info: () => undefined, warn: console.warn, error: console.error };
  const runtime = await openLocal({ log, now: () => clock.now, performers: options.performers });
  open.push(runtime);
  await runtime.projects.publish('test', sources);
  return new Conversation(runtime, runtime.sessions.newRef('test', 'test'), clock, options.opening ?? {});
}
