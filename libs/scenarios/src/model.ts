import type { ModelAnswer } from '@handback/contracts';
import { reasonEffect, understandEffect, type Answered, type Attempt } from '@handback/engine';
import { performer, understand, type Performer } from '@handback/runtime';
import type { Stage } from './stand-ins';

const attemptsOf = ({ fails }: ModelAnswer): Attempt[] => [
  { provider: 'test', model: 'test', durationMs: 0, failure: fails, error: fails && 'The test has it fail.' },
];

function replyOf(answer: ModelAnswer, id: string): Answered {
  const toolCalls = answer.calls
    ?.flatMap((calls) => Object.entries(calls))
    .map(([name, input], at) => ({ id: `${id}.${at}`, name, input: structuredClone(input) }));
  return {
    reply: answer.fails ? undefined : { text: answer.says ?? '', toolCalls },
    attempts: attemptsOf(answer),
  };
}

/** The test answers for the model. A message that it gives no reading of is left to the built-in understanding. */
export const scriptedModel = (stage: Stage): Performer[] => [
  performer(understandEffect, (question, step) =>
    step.read(() =>
      understand(question, async (consultation) => {
        const { script } = stage;
        if (!script.step.model?.some(({ reads, fails }) => reads ?? fails)) return undefined;
        const { readWith, fromReads } = await import('@handback/models');
        return readWith(consultation, async () => {
          const answer = script.model('reading');
          return {
            reply: answer?.reads && fromReads(answer.reads, consultation),
            attempts: answer && attemptsOf(answer),
          };
        });
      }),
    ),
  ),
  performer(reasonEffect, (_prompt, step) =>
    step.read(() => {
      const answer = stage.script.model('reply');
      if (!answer) stage.script.lacks('The model was asked for a reply', 'model');
      return replyOf(answer ?? { fails: 'unavailable' }, step.id);
    }),
  ),
];
