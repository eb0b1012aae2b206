import { createHash } from 'node:crypto';
import { Refusal, type NewSession, type ScenarioStep } from '@handback/contracts';
import type { Traced } from '@handback/engine';
import type { Range, Sources } from '@handback/language';
import type { Log } from '@handback/runner';
import {
  CONNECTOR_ACTION,
  DELEGATE,
  openLocal,
  SESSION,
  settle,
  type Runtime,
  type SessionRef,
} from '@handback/runtime';
import { differencesOf, type Seen } from './expect';
import { inputOf } from './inputs';
import { scriptedModel } from './model';
import type { Test } from './read';
import { Script, type Difference } from './script';
import { standIns, type Stage } from './stand-ins';

/** A Monday, at nine. */
const START = '2030-01-07T09:00:00Z';
const PROJECT_ID = 'test';

export interface Result {
  test: Test;
  /** Up to the first step that failed. */
  played: { step: ScenarioStep; seen: Seen }[];
  /** Empty when the test passed. */
  differences: (Difference & { range: Range })[];
  traced: Traced[];
  durationMs: number;
}

/** Runs tests, one after another, on a whole runtime in memory with a clock that only they move. */
export class TestRun implements Stage {
  script = new Script('', {});
  onWait = (): void => undefined;
  private runtime!: Runtime;
  private now = 0;
  private count = 0;
  private ref!: SessionRef;
  /** Set until the session has its first input. */
  private opening?: NewSession;
  private seen!: Seen;
  private turns = 0;

  private constructor(private readonly live: boolean) {}

  /** With `live`, the project's model answers in place of the tests. */
  static async open(sources: Sources, { log, live = false }: { log: Log; live?: boolean }): Promise<TestRun> {
    const run = new TestRun(live);
    run.runtime = await openLocal({
      log,
      now: () => run.now,
      performers: [...standIns(run), ...(live ? [] : scriptedModel(run))],
      // Chance is drawn from the secret and the session's id, so both are the same on every run.
      secret: 'conversation tests',
    });
    await run.runtime.projects.publish(PROJECT_ID, sources);
    return run;
  }

  /** Lets the work in hand finish, and takes note of the turns that it made. */
  private async observe(): Promise<void> {
    await settle(this.runtime);
    for (const { seq, said, traced, state } of await this.runtime.archive.records(this.ref, this.turns + 1)) {
      this.turns = seq;
      this.seen.said.push(...said);
      this.seen.traced.push(...traced);
      this.seen.state = state;
    }
  }

  /** Moves the clock to the next deadline, if there is one by `until`. */
  private async tick(until = Number.MAX_SAFE_INTEGER): Promise<boolean> {
    const due = await Promise.all(
      [SESSION, DELEGATE, CONNECTOR_ACTION].map((kind) => this.runtime.store.due(kind, until, 1)),
    );
    const times = due.flat().map(({ score }) => score);
    if (!times.length) return false;
    this.now = Math.max(this.now, Math.min(...times));
    await this.observe();
    return true;
  }

  private async pass(ms: number): Promise<void> {
    const until = this.now + ms;
    while (await this.tick(until));
    this.now = until;
  }

  /** Waits for an input's turn. While that waits for a tool or a delegate that hangs, the clock moves on. */
  private async finish(turn: Promise<unknown>): Promise<Seen['refusal']> {
    let isOver = false;
    const refusal = turn
      .then(
        () => undefined,
        (error: unknown) => (error instanceof Refusal ? error : Promise.reject(error)),
      )
      .finally(() => (isOver = true));
    await Promise.race([refusal, new Promise<void>((resolve) => (this.onWait = resolve))]);
    await this.observe();
    while (!isOver && (await this.tick()));
    return refusal;
  }

  private async play(step: ScenarioStep, { placeholders }: Test): Promise<Difference[]> {
    const { script } = this;
    this.seen = { said: [], traced: [], state: this.seen.state };
    script.begin(step);
    const delay = (step.after ?? 0) + (step.wait ?? 0);
    if (delay) await this.pass(delay);
    if (step.callback && !script.ticket)
      return [{ path: ['callback'], message: 'No asynchronous remote agent has been called.' }];
    const input = inputOf(step, placeholders, script.ticket);
    if (input) {
      const { opening } = this;
      this.opening = undefined;
      this.seen.refusal = await this.finish(this.runtime.sessions.send(this.ref, input, { opening }));
    }
    // Whatever else differs follows from a missing answer.
    if (script.unanswered.length) return script.unanswered.slice(0, 1);
    // A real model need not make the calls that the scripted one does.
    return [...differencesOf(step, this.seen, script.calls), ...(this.live ? [] : script.unused())];
  }

  async run(test: Test): Promise<Result> {
    const began = performance.now();
    const { at = START, agent: agentId, ...opening } = test.start ?? {};
    const sessionId = `s-${createHash('sha256').update(test.name).digest('hex').slice(0, 32)}`;
    this.script = new Script(`${PROJECT_ID}-${++this.count}`, test);
    this.ref = { projectId: PROJECT_ID, sessionId };
    this.opening = { ...opening, agentId };
    this.seen = { said: [], traced: [] };
    this.now = Date.parse(at);
    this.turns = 0;

    const played: Result['played'] = [];
    let differences: Result['differences'] = [];
    for (const [index, step] of test.steps.entries()) {
      const found = await this.play(step, test);
      played.push({ step, seen: this.seen });
      differences = found.map((each) => ({ ...each, range: test.placeOf('steps', index, ...each.path) }));
      if (differences.length) break;
    }
    const traced = played.flatMap(({ seen }) => seen.traced);
    // A session that stayed would wake during a later test.
    await this.finish(this.runtime.sessions.erase(this.ref));
    return { test, played, differences, traced, durationMs: performance.now() - began };
  }

  close(): Promise<void> {
    return this.runtime.close();
  }
}
