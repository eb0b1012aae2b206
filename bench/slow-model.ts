import type { RequestListener } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sources } from '@handback/language';
import { eventsOf } from '../test/support/model-wire';
import { check, median, percentile, repeat, rounded, timed } from './figures';
import { withServer } from './loopback';
import type { Row, Scenario } from './scenario';
import { inBothModes, type Served } from './served';
import { countCpu, residentMb } from './usage';

const MODEL_MS = 1000;
const WAITING = [200, 1000, 2000];
const ROUNDS = 3;
const REPLY = 'We open at nine.';
const STREAM = eventsOf('openai-compatible', { text: REPLY, calls: [] }).join('');

const museum = (url: string): Sources => ({
  'handback.yaml': `model: { provider: openai-compatible, name: slow, base_url: "${url}" }\n`,
  'agents/guide.agent.abl': 'AGENT: Guide\nGOAL: "Answer questions about the museum"\n',
});

const model: RequestListener = (request, response) =>
  request.resume().on('end', () => {
    setTimeout(() => response.setHeader('content-type', 'text/event-stream').end(STREAM), MODEL_MS);
  });

/** The customers arrive evenly over the model's second, and each writes again when answered. The first round is not timed. */
async function measure({ api, services }: Served, waiting: number): Promise<Row> {
  const executor = services['executor'] ?? services['handback'];
  const used = countCpu({ executor });
  const times = await repeat(waiting, waiting, async (n) => {
    await sleep((n * MODEL_MS) / waiting);
    const say = api.customer('museum');
    return repeat(ROUNDS + 1, 1, () => timed(async () => check(await say('When do you open?'), [REPLY])));
  });
  const added = times.flatMap((each) => each.slice(1)).map((ms) => ms - MODEL_MS);
  return {
    waiting,
    'added, p50 ms': rounded(median(added)),
    'added, p99 ms': rounded(percentile(added, 0.99)),
    'CPU ms a turn': rounded((used()['executor'] ?? NaN) / times.flat().length),
    MB: residentMb(executor),
  };
}

export const slowModel: Scenario = {
  name: 'slow-model',
  about: 'Turns that each wait a second for a streamed reply, on one executor',
  run: (bench) =>
    withServer(model, (url) =>
      inBothModes(bench, { museum: museum(url) }, async (served) => {
        await measure(served, 500);
        return repeat(WAITING.length, 1, (at) => measure(served, WAITING[at] as number));
      }),
    ),
};
