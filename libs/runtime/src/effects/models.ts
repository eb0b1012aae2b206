import type { ModelSettings } from '@handback/contracts';
import {
  reasonEffect,
  understandEffect,
  type Answered,
  type Prompt,
  type Question,
  type Consultation,
  type Consulted,
  type Understanding,
} from '@handback/engine';
import type { Connection } from '@handback/models';
import { understandByWords } from '@handback/understanding';
import { DraftWriter, isWatched } from '../sessions/drafts';
import { performer, type Performer, type TurnContext } from './perform';

let loaded: Promise<typeof import('@handback/models')> | undefined;

/** The SDK is loaded by the first turn that needs a model. Even a repeated `import` goes through Node's loader. */
const models = (): NonNullable<typeof loaded> => (loaded ??= import('@handback/models'));

const connectionOf = ({ runtime, program, work }: TurnContext): Connection => ({
  settings: program.settings.model as ModelSettings,
  now: runtime.now,
  warn: (message) => runtime.log.warn({ runId: work.runId }, message),
  signal: work.lease.signal,
});

type Understood = Understanding & Consulted;
type Read = (consultation: Consultation) => Promise<Understood | undefined>;

/** `read` has a model read the message. */
export function understand(question: Question, read: Read): Understood | Promise<Understood> {
  if (!question.consultation) return understandByWords(question);
  return read(question.consultation).then((understood) => understood ?? understandByWords(question));
}

const readByModel =
  (context: TurnContext): Read =>
  async (consultation) =>
    (await models()).read(connectionOf(context), consultation);

async function reason(prompt: Prompt, context: TurnContext): Promise<Answered> {
  const { ask } = await models();
  const streams = prompt.streams && (await isWatched(context.runtime, context.work.runId));
  let writer: DraftWriter | undefined;
  const watch = (): ((delta: string) => void) => {
    writer?.close();
    const own = (writer = new DraftWriter(context.runtime, context.work));
    return (delta) => own.write(delta);
  };
  const answered = await ask(connectionOf(context), {
    operation: 'reasoning',
    prompt,
    read: (reply) => reply,
    watch: streams ? watch : undefined,
  });
  writer?.close();
  return answered;
}

export const MODEL_PERFORMERS: Performer[] = [
  performer(understandEffect, (question, step, context) =>
    step.read(() => understand(question, readByModel(context))),
  ),
  performer(reasonEffect, (prompt, step, context) => step.read(() => reason(prompt, context))),
];
