import { readingToolsEffect, toolEffect, type ToolReply, type ToolRequest } from '@handback/engine';
import type { Step } from '@handback/runner';
import { changesOutside, isRepeatable, OUTCOME_UNKNOWN } from '@handback/tools';
import { performer, type Performer, type TurnContext } from './perform';

const call = (
  request: ToolRequest,
  idempotencyKey: string,
  { runtime, program, work }: TurnContext,
  isRepeat = false,
): Promise<ToolReply> =>
  runtime.backEnds.call(request, {
    settings: program.settings,
    idempotencyKey,
    signal: work.lease.signal,
    isRepeat,
  });

function performTool(request: ToolRequest, step: Step, context: TurnContext): Promise<ToolReply> {
  const perform = (): Promise<ToolReply> => call(request, step.id, context);
  if (!changesOutside(request.tool, context.program.settings)) return step.read(perform);
  return step.write(perform, () =>
    isRepeatable(request.tool)
      ? call(request, step.id, context, true)
      : { error: OUTCOME_UNKNOWN, attempts: 1 },
  );
}

export const TOOL_PERFORMERS: Performer[] = [
  performer(toolEffect, performTool),
  performer(readingToolsEffect, (requests, step, context) =>
    step.read(() => Promise.all(requests.map((request, at) => call(request, `${step.id}.${at}`, context)))),
  ),
];
