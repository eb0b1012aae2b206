import type { RequestListener } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sources } from '@handback/language';
import { answerOf } from '../test/support/model-wire';
import { check, median, percentile, repeat, rounded, timed } from './figures';
import { withServer } from './loopback';
import type { Row, Scenario } from './scenario';
import { inBothModes, type Served } from './served';
import { countCpu, residentMb, type Pids } from './usage';

const MODEL_MS = 1000;

interface Crowd {
  waiting: number;
  /** How many messages each customer sends. With several, so many model calls a second are kept up. */
  rounds: number;
  /** The session's event stream is open, so the model's reply is streamed. */
  watched?: boolean;
}

const CROWDS: Crowd[] = [
  { waiting: 2000, rounds: 1 },
  { waiting: 200, rounds: 4 },
  { waiting: 1000, rounds: 4 },
  { waiting: 2000, rounds: 4 },
  // A streamed reply costs about three times the CPU, so an executor is full sooner.
  { waiting: 200, rounds: 4, watched: true },
  { waiting: 500, rounds: 4, watched: true },
];
/** A single round is over in two seconds, so it is held this often, and all of its turns count. */
const SINGLE_ROUNDS = 5;
const SESSIONS = '/api/projects/museum/sessions';
const REPLY = 'We open at nine.';
const [WHOLE, STREAMED] = [false, true].map((streams) =>
  answerOf('openai-compatible', { text: REPLY, calls: [] }, streams),
);

const museum = (url: string): Sources => ({
  'handback.yaml': `model: { provider: openai-compatible, name: slow, base_url: "${url}" }\n`,
  'agents/guide.agent.abl': 'AGENT: Guide\nGOAL: "Answer questions about the museum"\n',
});

const executorOf = (services: Pids): number | undefined => services['executor'] ?? services['handback'];

const model: RequestListener = async (request, response) => {
  const { stream } = (await json(request)) as { stream?: boolean };
  const { type, start, end } = (stream ? STREAMED : WHOLE) as ReturnType<typeof answerOf>;
  setTimeout(() => response.setHeader('content-type', type).end(start + end), MODEL_MS);
};

/** The customers arrive evenly over the model's second, and each writes again when answered. */
async function hold(
  { api, services }: Served,
  { waiting, rounds, watched }: Crowd,
): Promise<{ added: number[]; cpu: number }> {
  const customers = await repeat(waiting, 16, async () => {
    const { session } = await api.call<{ session: { id: string } }>(SESSIONS, {});
    return {
      id: session.id,
      events: watched ? (await api.stream(`${SESSIONS}/${session.id}/events`)).resume() : undefined,
    };
  });
  const used = countCpu({ executor: executorOf(services) });
  const times = await Promise.all(
    customers.map(async ({ id }, n) => {
      await sleep((n * MODEL_MS) / waiting);
      const turn = async (): Promise<void> =>
        check((await api.chat('museum', 'When do you open?', id)).response, REPLY);
      return repeat(rounds, 1, () => timed(turn));
    }),
  );
  const cpu = used()['executor'] ?? NaN;
  for (const { events } of customers) events?.destroy();
  return { added: times.flat().map((ms) => ms - MODEL_MS), cpu };
}

async function measure(served: Served, crowd: Crowd): Promise<Row> {
  const held = await repeat(crowd.rounds === 1 ? SINGLE_ROUNDS : 1, 1, () => hold(served, crowd));
  const added = held.flatMap((each) => each.added);
  return {
    reply: crowd.watched ? 'streamed' : 'whole',
    waiting: crowd.waiting,
    rounds: crowd.rounds,
    'added, p50 ms': rounded(median(added)),
    'added, p99 ms': rounded(percentile(added, 0.99)),
    'CPU ms a turn': rounded(held.reduce((sum, { cpu }) => sum + cpu, 0) / added.length),
    MB: residentMb(executorOf(served.services)),
  };
}

export const slowModel: Scenario = {
  name: 'slow-model',
  about: 'Turns that each wait a second for a model, on one executor',
  run: (bench) =>
    withServer(model, (url) =>
      inBothModes(bench, { museum: museum(url) }, async (served) => {
        // To warm up.
        await hold(served, { waiting: 500, rounds: 2, watched: true });
        await hold(served, { waiting: 2000, rounds: 10 });
        return repeat(CROWDS.length, 1, (at) => measure(served, CROWDS[at] as Crowd));
      }),
    ),
};
