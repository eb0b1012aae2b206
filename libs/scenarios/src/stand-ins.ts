import type { AgentAnswer, ToolAnswer } from '@handback/contracts';
import {
  delegateEffect,
  loadMemoryEffect,
  pauseEffect,
  readingToolsEffect,
  remoteCancelEffect,
  remoteLookEffect,
  remoteSendEffect,
  saveMemoryEffect,
  toolEffect,
  type DelegateResult,
  type RemoteReply,
  type ToolReply,
  type ToolRequest,
} from '@handback/engine';
import type { Step } from '@handback/runner';
import { PERFORMERS, performer, waitsOf, type Performer, type TurnContext } from '@handback/runtime';
import { fits, samplesOf, timedOut } from '@handback/tools';
import type { Script } from './script';

/** What the stand-ins need of the test that is running. */
export interface Stage {
  script: Script;
  /** A turn has begun to wait for the clock. */
  onWait(): void;
}

const usual = ({ kind }: { kind: string }): Performer =>
  PERFORMERS.find((each) => each.kind === kind) as Performer;

function toolAnswer(script: Script, { tool, args }: ToolRequest, { program }: TurnContext): ToolAnswer {
  const scripted = script.tool(tool.name.text, args);
  if (scripted) return scripted;
  const sample = samplesOf(program.settings, tool)?.find((each) => fits(each, args));
  if (sample) return { returns: sample.result, fails: sample.error, takes: sample.delay };
  script.lacks(`${tool.name.text} was called`, 'tools');
  return { fails: { code: 'tool_error', message: 'The test has no answer.' } };
}

function toolReply(
  { returns = null, processed, fails, hangs, takes = 0 }: ToolAnswer,
  timeout: number,
): ToolReply {
  if (hangs || takes > timeout) return { error: timedOut().error, attempts: 1, latencyMs: timeout };
  return { ...(fails ? { error: fails } : { result: returns, processed }), attempts: 1, latencyMs: takes };
}

function remoteReply({ says, asks, returns, fails, hangs }: AgentAnswer, statusId: string): RemoteReply {
  const task = { taskId: 'task', statusId };
  if (hangs) return { ...task, state: 'timeout' };
  if (fails) return { ...task, state: 'failed', cause: fails };
  return { ...task, state: asks ? 'input_required' : 'completed', text: asks ?? says, returnValues: returns };
}

const delegateResult = ({ says = '', asks, returns = {}, fails }: AgentAnswer): DelegateResult =>
  fails || asks
    ? { ok: false, error: fails ?? 'Delegate child requested user input' }
    : { ok: true, response: says, variables: { values: returns } };

/** Performers for every effect, a model's apart, that would leave the process or take real time. */
export function standIns(stage: Stage): Performer[] {
  /** The turn is parked, so whichever deadline comes first fires as it would in production. */
  function later<T>(step: Step, { runtime }: TurnContext, ms: number, result: T): Promise<T> {
    if (!ms) return step.read(() => structuredClone(result));
    const start = (): [] => (stage.onWait(), []);
    return step.wait({ deadline: () => runtime.now() + ms, start, timedOut: () => result, cancel: [] });
  }

  function callTools(requests: ToolRequest[], step: Step, context: TurnContext): [number, ToolReply[]] {
    const { script } = stage;
    const replies = script.once(step.id, () =>
      requests.map((request) => toolReply(toolAnswer(script, request, context), request.timeout)),
    );
    return [Math.max(0, ...replies.map(({ latencyMs = 0 }) => latencyMs)), replies];
  }

  const agentAnswer = (name: string, step: Step): AgentAnswer | undefined =>
    stage.script.once(step.id, () => stage.script.agent(name));

  return [
    performer(pauseEffect, (ms, step, context) => later(step, context, ms, null)),
    performer(readingToolsEffect, (requests, step, context) =>
      later(step, context, ...callTools(requests, step, context)),
    ),
    performer(toolEffect, (request, step, context) => {
      const [ms, [reply]] = callTools([request], step, context);
      return later(step, context, ms, reply as ToolReply);
    }),
    performer(delegateEffect, (request, step, context) => {
      const answer = agentAnswer(request.session.stack[0]?.agent ?? '', step);
      if (answer && !answer.hangs) return later(step, context, 0, delegateResult(answer));
      // A child that is never started leaves its parent to the real timeout.
      const unstarted: Step = {
        ...step,
        wait: (wait) => step.wait({ ...wait, start: () => (stage.onWait(), []) }),
      };
      return usual(delegateEffect).perform(
        request,
        answer ? unstarted : step,
        context,
      ) as Promise<DelegateResult>;
    }),
    performer(remoteSendEffect, (message, step, context) => {
      const { timeout, wait } = waitsOf(message, context.runtime.environment);
      const answer = agentAnswer(message.name, step);
      if (message.async) {
        stage.script.ticket = message.async.ticket;
        const reply = remoteReply(answer ?? { hangs: true }, step.id);
        const state = reply.state === 'timeout' ? 'working' : reply.state;
        return later(step, context, 0, { ...reply, state, deadline: context.runtime.now() + wait });
      }
      if (!answer) stage.script.lacks(`The remote agent ${message.name} was called`, 'agents');
      const reply = remoteReply(answer ?? { fails: 'The test has no answer.' }, step.id);
      return later(step, context, answer?.hangs ? timeout : 0, reply);
    }),
    performer(remoteCancelEffect, (_task, step) => step.read(() => null)),
    performer(remoteLookEffect, (_task, step, context) =>
      later(step, context, 0, remoteReply(stage.script.step.callback ?? { hangs: true }, step.id)),
    ),
    // Memory is kept by project, so under a name of its own a test sees nothing of another's.
    ...[loadMemoryEffect, saveMemoryEffect].map(usual).map(({ kind, perform }): Performer => ({
      kind,
      perform: (request, step, context) =>
        perform(request, step, { ...context, session: { ...context.session, projectId: stage.script.id } }),
    })),
  ];
}
