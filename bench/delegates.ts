import type { RequestListener } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sources } from '@handback/language';
import { check, median, percentile, repeat, rounded, timed } from './figures';
import { load } from './load';
import { withServer } from './loopback';
import type { Row, Scenario } from './scenario';
import { inBothModes, type Served } from './served';

const TIMEOUT_MS = 5000;
const HANGING = 1000;
/** Less than the timeout, so that all of them hang at once. */
const ARRIVING_MS = 4000;
const TRIES = 1000;

/** A part whose code starts with K is known without asking. */
const parts = (url: string): Sources => ({
  'agents/parts.agent.abl': `
AGENT: Counter
GOAL: "Say whether a part is in stock"
GATHER:
  part:
    prompt: "Which part?"
DELEGATE:
  - TO: Stockroom
    WHEN: part IS SET AND part != "K-1"
    INPUT:
      part: part
    RETURNS:
      shelf: shelf
    TIMEOUT: ${TIMEOUT_MS}ms
    ON_FAILURE: RESPOND "The stockroom does not answer."
COMPLETE:
  - WHEN: shelf IS SET OR part == "K-1"
    RESPOND: "It is in stock."

AGENT: Stockroom
GOAL: "Find a part's shelf"
TOOLS:
  find(part: string) -> object
    type: http
    method: GET
    endpoint: "${url}/{part}"
FLOW:
  look:
    REASONING: false
    DO:
      - CALL: find(part)
        AS: found
      - SET: shelf = found.shelf
    THEN: COMPLETE
`,
});

/** It never answers for a part whose code starts with H. */
const stockroom: RequestListener = ({ url }, response) => {
  if (!url?.startsWith('/H')) response.setHeader('content-type', 'application/json').end('{"shelf": 4}');
};

async function measure({ api }: Served): Promise<Row[]> {
  /** The time of the turn that names the part. */
  const ask = async (part: string, reply: string): Promise<number> => {
    const say = api.customer('parts');
    await say('Hello');
    return timed(async () => check(await say(part), [reply]));
  };
  const pairs = await repeat(2 * TRIES, 1, async () => [
    await ask('K-1', 'It is in stock.'),
    await ask('P-1', 'It is in stock.'),
  ]);
  const [plain = 0, delegated = 0] = [0, 1].map((at) =>
    median(pairs.slice(TRIES).map((pair) => pair[at] ?? NaN)),
  );

  const [waits, others] = await Promise.all([
    repeat(HANGING, HANGING, async (n) => {
      await sleep((n * ARRIVING_MS) / HANGING);
      const { messages } = await api.chat('parts', 'H-1', (await api.chat('parts', 'Hello')).sessionId);
      check(messages[0]?.content, 'The stockroom does not answer.');
      // From the message's acceptance, which is before the delegate's clock starts, to reading the apology.
      return Date.now() - Date.parse(messages[0]?.timestamp ?? '');
    }),
    load({
      open: () => api.customer('order-desk'),
      conversations: 4,
      seconds: (TIMEOUT_MS + ARRIVING_MS) / 1000,
    }),
  ]);
  return [
    {
      'a delegate adds, ms': rounded(delegated - plain),
      'timeouts late, p50 ms': rounded(median(waits) - TIMEOUT_MS),
      'timeouts late, p99 ms': rounded(percentile(waits, 0.99) - TIMEOUT_MS),
      'other turns/s meanwhile': rounded(others.perSecond),
    },
  ];
}

export const delegates: Scenario = {
  name: 'delegates',
  about: `A delegate whose HTTP tool answers at once, and then ${HANGING} whose tool hangs`,
  run: (bench) => withServer(stockroom, (url) => inBothModes(bench, { parts: parts(url) }, measure)),
};
