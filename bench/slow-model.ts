import type { RequestListener } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sources } from '@handback/language';
import { answerOf } from '../test/support/model-wire';
import { check, median, percentile, repeat, rounded, timed } from './figures';
import { withServer } from './loopback';
import type { Row, Scenario } from './scenario';
import { inBothModes, type Served } from './served';
import { countCpu, residentMb } from './usage';

const MODEL_MS = 1000;
const WAITING = [200, 1000, 2000];
/** A streamed reply costs about three times the CPU, so an executor is full sooner. */
const WATCHING = [200, 500];
const ROUNDS = 3;
const SESSIONS = '/api/projects/museum/sessions';
const REPLY = 'We open at nine.';
const [WHOLE, STREAMED] = [false, true].map((streams) =>
  answerOf('openai-compatible', { text: REPLY, calls: [] }, streams),
);

const museum = (url: string): Sources => ({
  'handback.yaml': `model: { provider: openai-compatible, name: slow, base_url: "${url}" }\n`,
  'agents/guide.agent.abl': 'AGENT: Guide\nGOAL: "Answer questions about the museum"\n',
});

const model: RequestListener = async (request, response) => {
  const { stream } = (await json(request)) as { stream?: boolean };
  const { type, start, end } = (stream ? STREAMED : WHOLE) as ReturnType<typeof answerOf>;
  setTimeout(() => response.setHeader('content-type', type).end(start + end), MODEL_MS);
};

/**
 * The customers arrive evenly over the model's second, and each writes again when answered. The first round is not timed.
 * One who watches has the session's event stream open, so the model's reply is streamed.
 */
async function measure({ api, services }: Served, waiting: number, watched: boolean): Promise<Row> {
  const executor = services['executor'] ?? services['handback'];
  const customers = await repeat(waiting, 16, async () => {
    const { session } = await api.call<{ session: { id: string } }>(SESSIONS, {});
    return {
      id: session.id,
      events: watched ? (await api.stream(`${SESSIONS}/${session.id}/events`)).resume() : undefined,
    };
  });
  const used = countCpu({ executor });
  const times = await Promise.all(
    customers.map(async ({ id }, n) => {
      await sleep((n * MODEL_MS) / waiting);
      const turn = async (): Promise<void> =>
        check((await api.chat('museum', 'When do you open?', id)).response, REPLY);
      return repeat(ROUNDS + 1, 1, () => timed(turn));
    }),
  );
  const [cpu = NaN, MB] = [used()['executor'], residentMb(executor)];
  for (const { events } of customers) events?.destroy();
  const added = times.flatMap((each) => each.slice(1)).map((ms) => ms - MODEL_MS);
  return {
    reply: watched ? 'streamed' : 'whole',
    waiting,
    'added, p50 ms': rounded(median(added)),
    'added, p99 ms': rounded(percentile(added, 0.99)),
    'CPU ms a turn': rounded(cpu / times.flat().length),
    MB,
  };
}

export const slowModel: Scenario = {
  name: 'slow-model',
  about: 'Turns that each wait a second for a model, on one executor',
  run: (bench) =>
    withServer(model, (url) =>
      inBothModes(bench, { museum: museum(url) }, async (served) => {
        const rows: Row[] = [];
        for (const watched of [false, true]) {
          await measure(served, 500, watched);
          for (const waiting of watched ? WATCHING : WAITING)
            rows.push(await measure(served, waiting, watched));
        }
        return rows;
      }),
    ),
};
