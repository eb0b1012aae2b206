import { readingToolsEffect, toolEffect, type ToolReply, type ToolRequest } from '@handback/engine';
import type { Step } from '@handback/runner';
import { changesOutside, isRepeatable } from '@handback/tools';
import { performer, type Performer, type TurnContext } from './perform';

const OUTCOME_UNKNOWN: ToolReply = {
  error: {
    code: 'outcome_unknown',
    message: 'The call was cut off, and its outcome is unknown. It was not made again.',
  },
  attempts: 1,
};

const call = (
  request: ToolRequest,
  idempotencyKey: string,
  { runtime, program, work }: TurnContext,
): Promise<ToolReply> =>
  runtime.backEnds.call(request, { settings: program.settings, idempotencyKey, signal: work.signal });

function performTool(request: ToolRequest, step: Step, context: TurnContext): Promise<ToolReply> {
  const perform = (): Promise<ToolReply> => call(request, step.id, context);
  if (!changesOutside(request.tool, context.program.settings)) return step.read(perform);
  return step.write(perform, isRepeatable(request.tool) ? perform : () => OUTCOME_UNKNOWN);
}

export const TOOL_PERFORMERS: Performer[] = [
  performer(toolEffect, performTool),
  performer(readingToolsEffect, (requests, step, context) =>
    step.read(() => Promise.all(requests.map((request, at) => call(request, `${step.id}.${at}`, context)))),
  ),
];
