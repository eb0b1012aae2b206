import { TaskState, type Message, type Part, type Task } from '@a2a-js/sdk';
import type { RemoteReply } from '@handback/engine';
import { isMap, memberOf, type Values } from '@handback/language';

const STATES: Partial<Record<TaskState, RemoteReply['state']>> = {
  [TaskState.TASK_STATE_SUBMITTED]: 'working',
  [TaskState.TASK_STATE_WORKING]: 'working',
  [TaskState.TASK_STATE_COMPLETED]: 'completed',
  [TaskState.TASK_STATE_INPUT_REQUIRED]: 'input_required',
  [TaskState.TASK_STATE_REJECTED]: 'rejected',
};

const textIn = (parts: Part[]): string =>
  parts.flatMap(({ content }) => (content?.$case === 'text' ? content.value : [])).join('');

/** Where several parts hold `returnValues`, the later one wins. */
const valuesIn = (parts: Part[]): Values =>
  Object.fromEntries(
    parts.flatMap(({ content }) => {
      const values = content?.$case === 'data' && memberOf(content.value, 'returnValues');
      return isMap(values) ? Object.entries(values) : [];
    }),
  );

const isSensitive = ({ content }: Part): boolean =>
  content?.$case === 'data' && memberOf(content.value, 'sensitive') === true;

export function replyOf(answer: Message | Task): RemoteReply {
  const contextId = answer.contextId || undefined;
  if ('messageId' in answer)
    return {
      state: 'replied',
      contextId,
      text: textIn(answer.parts),
      returnValues: valuesIn(answer.parts),
      sensitive: answer.parts.some(isSensitive),
    };
  const { id: taskId, status, artifacts = [] } = answer;
  const taskState = status?.state ?? TaskState.UNRECOGNIZED;
  const state = STATES[taskState] ?? 'failed';
  const said = status?.message?.parts ?? [];
  const parts = state === 'completed' ? [...artifacts.map((artifact) => artifact.parts), said] : [said];
  return {
    state,
    taskId,
    contextId,
    text: [...new Set(parts.map(textIn))].filter(Boolean).join('\n\n'),
    returnValues: valuesIn(parts.flat()),
    sensitive: said.some(isSensitive),
    statusId: `${status?.message?.messageId}@${status?.timestamp}`,
    since: Date.parse(status?.timestamp ?? '') || undefined,
    cause:
      state === 'failed' || state === 'rejected'
        ? `The remote task ended in ${TaskState[taskState]}.`
        : undefined,
  };
}
