import { Settings } from '@handback/contracts';
import { checkProject } from '@handback/language';
import { eventually, RecordingServer, useModelServer } from '@handback/testing';
import { parse } from 'yaml';
import { ask } from './ask';

const model = useModelServer();
const warn = jest.fn();
const never = new Promise(() => undefined);

const executionOf = (lines = []) =>
  checkProject({
    'agents/a.agent.abl': `AGENT: A\nGOAL: "Help"\nEXECUTION:\n${lines.map((line) => `  ${line}\n`).join('')}`,
  }).program.agents.get('A').execution.model;

function connect(more = {}, streams = false) {
  const clock = { now: 0 };
  const { model: settings } = Settings.parse(parse(model.settings(more)));
  const connection = { settings, warn, now: () => clock.now };
  const asking = ({ execution, schema, watch = streams ? () => jest.fn() : undefined, ...prompt } = {}) =>
    ask(
      { ...connection, signal: new AbortController().signal },
      {
        operation: 'reasoning',
        schema,
        watch,
        read: (reply) => reply,
        prompt: {
          settings: executionOf(execution),
          system: 'Be brief.',
          messages: [{ role: 'user', content: 'Hello' }],
          ...prompt,
        },
      },
    );
  return Object.assign(asking, { clock });
}

const failures = ({ attempts }) => attempts.map(({ model, failure }) => `${model} ${failure ?? 'ok'}`);

const FORMS = [
  ['streamed', true],
  ['whole', false],
];
const PROVIDERS = ['openai', 'anthropic', 'openai-compatible'];

describe.each(PROVIDERS.flatMap((provider) => FORMS.map((form) => [provider, ...form])))(
  '%s, %s',
  (provider, _, streams) => {
    it('gives a reply and reports its tokens', async () => {
      const deltas = [];
      model.will('Good morning to you.');
      const { reply, attempts } = await connect(
        { provider },
        streams,
      )({ watch: streams ? () => (delta) => deltas.push(delta) : undefined });
      expect(reply).toEqual({ text: 'Good morning to you.' });
      expect(deltas).toEqual(streams ? ['Good', ' morning', ' to', ' you.'] : []);
      expect(Boolean(model.requests[0].body.stream)).toBe(streams);
      expect(attempts).toMatchObject([{ provider, inputTokens: 100, cachedTokens: 60, outputTokens: 10 }]);
      const [{ provider: spoken, headers }] = model.requests;
      expect([spoken, headers['x-api-key'] ?? headers.authorization]).toEqual([
        provider,
        expect.stringContaining('test-key'),
      ]);
    });

    it('calls a tool and is given its result', async () => {
      const tools = [
        {
          name: 'stock',
          description: 'Counts',
          parameters: { type: 'object', properties: { item: { type: 'string' } } },
        },
      ];
      const asking = connect({ provider }, streams);
      model.will({ calls: { stock: { item: 'kettle' } } }, 'Seven are left.');
      const { reply } = await asking({ tools });
      expect(reply.toolCalls).toEqual([{ id: 'call_1_0', name: 'stock', input: { item: 'kettle' } }]);
      // A round comes back from the journal as JSON.
      const rounds = JSON.parse(JSON.stringify([{ reply, results: [{ left: 7777 }] }]));
      expect((await asking({ tools, rounds })).reply.text).toBe('Seven are left.');
      expect(model.requests[1].text).toMatch(/call_1_0.*kettle.*call_1_0.*7777/);
    });

    it('is asked for JSON of a given shape', async () => {
      model.will({ reads: { act: 'greeting' } });
      const { reply } = await connect(
        { provider },
        streams,
      )({
        schema: { type: 'object', properties: { act: { enum: ['greeting', 'parting'] } } },
      });
      expect(JSON.parse(reply.text).act).toBe('greeting');
      expect(model.requests[0].text).toContain('parting');
    });

    it('is asked again after an error, a rate limit and a reply that breaks off', async () => {
      model.will(
        { status: 503 },
        { status: 429, headers: { 'retry-after': '0' } },
        { text: 'Half a', cut: true },
        'Whole.',
      );
      const answered = await connect({ provider, retries: 3 }, streams)();
      expect(failures(answered)).toEqual([
        'mock unavailable',
        'mock rate_limit',
        expect.not.stringMatching(/ok$/),
        'mock ok',
      ]);
      expect(answered.reply.text).toBe('Whole.');
    });
  },
);

it("sends the agent's model and sampling settings", async () => {
  model.will('Hi');
  const execution = [
    'model: small',
    'temperature: 0.2',
    'max_tokens: 50',
    'top_p: 0.9',
    'seed: 7',
    'frequency_penalty: 0.5',
    'stop_sequences: [END]',
    'reasoning_effort: low',
    'top_k: 4',
  ];
  const { attempts } = await connect()({ execution });
  expect(model.requests[0].body).toMatchObject({
    model: 'small',
    temperature: 0.2,
    max_tokens: 50,
    top_p: 0.9,
    seed: 7,
    frequency_penalty: 0.5,
    stop: ['END'],
    reasoning_effort: 'low',
  });
  expect(attempts[0].warnings).toEqual(['topK']);
});

it('marks the prefix for Anthropic to cache, and tells OpenAI not to keep the conversation', async () => {
  model.will('Hi', 'Hi');
  await connect({ provider: 'anthropic' })({ execution: ['enable_thinking: true', 'thinking_budget: 2000'] });
  await connect({ provider: 'openai' })();
  expect(model.requests[0].body).toMatchObject({
    system: [{ cache_control: { type: 'ephemeral' } }],
    thinking: { type: 'enabled', budget_tokens: 2000 },
  });
  expect(model.requests[1].body.store).toBe(false);
});

it('asks OpenAI for no summary of its reasoning', async () => {
  model.will('Hi');
  await connect({ provider: 'openai', name: 'gpt-5' })({ execution: ['reasoning_effort: low'] });
  expect(model.requests[0].body.reasoning).toEqual({ effort: 'low' });
});

describe('an answer that the scripted model cannot give', () => {
  const server = new RecordingServer();

  it("is OpenAI's final JSON, without the draft before it", async () => {
    const message = (phase, text) => ({
      type: 'message',
      id: phase,
      role: 'assistant',
      phase,
      content: [{ type: 'output_text', text, annotations: [] }],
    });
    const output = [message('commentary', '{"n":1}'), message('final_answer', '{"n":2}')];
    server.answer({ body: { id: 'resp_1', output, usage: { input_tokens: 1, output_tokens: 1 } } });
    const { reply } = await connect({ provider: 'openai', base_url: server.url })({
      schema: { type: 'object' },
    });
    expect(reply.text).toBe('{"n":2}');
  });

  it.each([
    ['rate_limit_error', 'rate_limit'],
    ['invalid_request_error', 'refused'],
    ['overloaded_error', 'unavailable'],
  ])('fails by its cause when a stream ends in %s', async (type, failure) => {
    const events = [
      { type: 'message_start', message: { id: 'msg_1', usage: { input_tokens: 1 } } },
      { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
      { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'So' } },
      { type: 'error', error: { type, message: 'No more.' } },
    ];
    server.answer({ body: events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('') });
    const { attempts } = await connect({ provider: 'anthropic', base_url: server.url, retries: 0 }, true)();
    expect(attempts).toMatchObject([{ failure, error: 'No more.' }]);
  });
});

describe.each(FORMS)('a %s reply', (_, streams) => {
  it.each([
    '<think> They seem cross. </think> How can I help?',
    'They seem cross. </think> How can I help?',
    'How can I help? <think> They seem',
  ])("is without an open model's thinking: %s", async (text) => {
    model.will(text);
    expect((await connect({}, streams)()).reply.text).toBe('How can I help?');
  });

  it('goes back to Anthropic with its signed thinking', async () => {
    const asking = connect({ provider: 'anthropic' }, streams);
    model.will({ thinking: 'Count them.', calls: { stock: {} } }, 'Seven.');
    const { reply } = await asking();
    await asking({ rounds: JSON.parse(JSON.stringify([{ reply, results: [7] }])) });
    expect(model.requests[1].body.messages[1].content).toMatchObject([
      { type: 'thinking', thinking: 'Count them.', signature: 'signed' },
      { type: 'tool_use', name: 'stock' },
    ]);
  });

  it('is malformed when it is empty or endless, or its arguments are broken', async () => {
    model.will('', 'a'.repeat(100_001), { calls: { stock: '{"item": ' } }, 'Fine.');
    expect(failures(await connect({ retries: 3 }, streams)())).toEqual([
      ...Array(3).fill('mock malformed'),
      'mock ok',
    ]);
  });

  it('is given up when it stalls', async () => {
    model.otherwise = { text: 'So', until: never };
    expect(failures(await connect({}, streams)({ execution: ['llm_timeout: 200'] }))).toEqual([
      'mock timeout',
    ]);
  });
});

it("goes to the agent's fallback and then to the project's", async () => {
  model.otherwise = ({ provider }) => (provider === 'anthropic' ? 'Here.' : { status: 500 });
  const fallback = { provider: 'anthropic', name: 'other', base_url: model.url, api_key: 'second-key' };
  const answered = await connect({ retries: 1, fallback })({ execution: ['fallback_model: spare'] });
  expect(failures(answered)).toEqual([
    'mock unavailable',
    'mock unavailable',
    'spare unavailable',
    'spare unavailable',
    'other ok',
  ]);
});

it.each([
  ['refuses the key', { status: 401, text: 'Bad key test-key' }, 'refused'],
  ['asks for a long wait', { status: 429, headers: { 'retry-after': '20' } }, 'rate_limit'],
])('does not ask a model again that %s', async (_, scripted, failure) => {
  model.otherwise = scripted;
  const answered = await connect()();
  expect([answered.reply, failures(answered)]).toEqual([undefined, [`mock ${failure}`]]);
  expect(JSON.stringify(answered)).not.toContain('test-key');
});

it('tells the operator why a model failed', async () => {
  model.will({ status: 404, text: 'No such model' });
  await connect()();
  expect(warn).toHaveBeenLastCalledWith(
    expect.stringMatching(/^The model mock failed: \w+\nHTTP 404: No such model$/),
  );
});

it('does not follow a redirect', async () => {
  model.will({ status: 307, headers: { location: `${model.url}/messages` } }, 'Moved.');
  expect((await connect({ retries: 0 })()).reply).toBeUndefined();
  expect(model.requests).toHaveLength(1);
});

it('names an environment variable that is not set', async () => {
  const { attempts } = await connect({ api_key: '${HANDBACK_TEST_NO_SUCH_KEY}' })();
  expect(attempts).toMatchObject([
    { failure: 'refused', error: expect.stringContaining('HANDBACK_TEST_NO_SUCH_KEY') },
  ]);
});

it('rests a model whose latest calls all failed, and then tries it again', async () => {
  const asking = connect({ retries: 0 });
  model.otherwise = { status: 500 };
  for (let call = 0; call < 7; call++) await asking();
  expect(model.requests).toHaveLength(5);
  asking.clock.now += 10_000;
  model.otherwise = 'Back.';
  expect([(await asking()).reply.text, (await asking()).reply.text]).toEqual(['Back.', 'Back.']);
});

it('has no pool that makes one call wait for another', async () => {
  const asking = connect();
  model.otherwise = { text: 'Done.', until: eventually(() => model.requests.length === 150) };
  const answers = await Promise.all(Array.from({ length: 150 }, () => asking()));
  expect(new Set(answers.map(({ reply }) => reply?.text))).toEqual(new Set(['Done.']));
});
