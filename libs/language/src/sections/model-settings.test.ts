import { checkProject } from '../check';

const codesOf = (agent, settings = '') =>
  checkProject({
    'agents/a.agent.abl': `AGENT: A\nGOAL: "Help"\n${agent}`,
    'handback.yaml': settings,
  }).diagnostics.map(({ code }) => code);

it.each([
  ['a temperature out of range', 'EXECUTION:\n  temperature: 7', 'INVALID_VALUE'],
  ['a fraction of a token', 'EXECUTION:\n  max_tokens: 1.5', 'INVALID_VALUE'],
  [
    'two models for one call',
    'EXECUTION:\n  models:\n    extraction: a\n    validation: b',
    'MODEL_OPERATION_SHARED',
  ],
  [
    'a writer that is no agent',
    'MEMORY:\n  session:\n    - tier\n      MODEL_WRITERS: [B]',
    'SESSION_MODEL_WRITER_UNKNOWN',
  ],
])('reports %s', (_, agent, code) => {
  expect(codesOf(agent)).toContain(code);
});

it.each([
  'model: { provider: openai-compatible, name: m }',
  'model: { provider: openai, name: m, base_url: "localhost:11434" }',
  'model: { provider: gemini, name: m }',
  'model: { provider: openai, name: m, fallback: { provider: openai } }',
])('refuses the settings %s', (settings) => {
  expect(codesOf('', settings)).toEqual(['INVALID_SETTINGS']);
});
