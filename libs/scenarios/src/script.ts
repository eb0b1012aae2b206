import type { AgentAnswer, ModelAnswer, Scenario, ScenarioStep, ToolAnswer } from '@handback/contracts';
import type { Values } from '@handback/language';
import { fits } from '@handback/tools';

/** Where a step and what happened part ways. */
export interface Difference {
  /** The keys within the step. */
  path: PropertyKey[];
  message: string;
  expected?: string[];
  actual?: string[];
}

export interface Call {
  name: string;
  args: Values;
}

const listed = <T>(answers: Record<string, T[]> | undefined, name: string): T[] =>
  (answers && Object.hasOwn(answers, name) && answers[name]) || [];

/** What one test says that the outside world answers. */
export class Script {
  step: ScenarioStep = {};
  /** The calls of this step that the test has no answer for. */
  unanswered: Difference[] = [];
  /** The calls of this step, with their arguments unmasked. */
  calls: Call[] = [];
  /** The latest asynchronous handoff. */
  ticket?: string;
  private readonly used = new Set<object>();
  private readonly given = new Map<string, unknown>();

  constructor(
    /** Unique within a run. */
    readonly id: string,
    private readonly scenario: Pick<Scenario, 'tools' | 'agents'>,
  ) {}

  begin(step: ScenarioStep): void {
    this.step = step;
    this.unanswered = [];
    this.calls = [];
  }

  /** A turn that has waited is run again from its start, and must be given the same answers. */
  once<T>(effectId: string, answer: () => T): T {
    return this.given.getOrInsertComputed(effectId, answer) as T;
  }

  private next<T extends object>(...levels: T[][]): T | undefined {
    const answers = levels.find(({ length }) => length);
    const answer = answers?.find((each) => !this.used.has(each)) ?? answers?.at(-1);
    if (answer) this.used.add(answer);
    return answer;
  }

  tool(name: string, args: Values): ToolAnswer | undefined {
    this.calls.push({ name, args });
    return this.next(
      ...[this.step, this.scenario].map(({ tools }) =>
        listed(tools, name).filter((each) => fits(each, args)),
      ),
    );
  }

  agent(name: string): AgentAnswer | undefined {
    return this.next(listed(this.step.agents, name), listed(this.scenario.agents, name));
  }

  /** The model's next answer, if it is a failure or of the kind that is asked for. */
  model(kind: 'reading' | 'reply'): ModelAnswer | undefined {
    const answer = this.step.model?.find((each) => !this.used.has(each));
    return answer && (answer.fails || Boolean(answer.reads) === (kind === 'reading'))
      ? this.next([answer])
      : undefined;
  }

  lacks(what: string, key: string): void {
    this.unanswered.push({
      path: [key],
      message: `${what}, and the test has no answer for that under "${key}".`,
    });
  }

  /** A step's own answers are expectations too. */
  unused(): Difference[] {
    const isLeft = (answers: object[] = []): boolean => answers.some((each) => !this.used.has(each));
    const differences = (['tools', 'agents'] as const).flatMap((key) =>
      Object.entries<object[]>(this.step[key] ?? {})
        .filter(([, answers]) => isLeft(answers))
        .map(([name]): Difference => ({
          path: [key, name],
          message: `No call of ${name} took this answer.`,
        })),
    );
    if (isLeft(this.step.model))
      differences.push({ path: ['model'], message: 'The model was not asked for all of these answers.' });
    return differences;
  }
}
