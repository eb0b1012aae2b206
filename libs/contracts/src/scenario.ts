import { z } from 'zod';
import { NewSession, SessionStatus } from './api/sessions';
import { JsonValues, MessageText, Success } from './api/values';
import { SurveyAnswer } from './desk';
import { Duration } from './duration';
import { ShortText } from './names';
import { oneOrMore } from './one-or-more';

const Text = z.string().min(1);

type Rule = [holds: (value: Record<string, unknown>) => boolean, error: string];
const countOf = (keys: readonly string[], value: Record<string, unknown>): number =>
  keys.filter((key) => value[key] !== undefined).length;
const exactlyOne = (...keys: string[]): Rule => [
  (value) => countOf(keys, value) === 1,
  `expected exactly one of ${keys.join(', ')}`,
];
const atLeastOne = (...keys: string[]): Rule => [
  (value) => countOf(keys, value) > 0,
  `expected at least one of ${keys.join(', ')}`,
];
const NOT_EMPTY: Rule = [(value) => Object.keys(value).length > 0, 'expected at least one entry'];

const Hangs = z.literal('hangs').transform(() => ({ hangs: true as const }));

const ToolFailure = z.strictObject({
  code: Text.default('tool_error').describe('Such as network_error, rate_limit or outcome_unknown.'),
  message: z.string().default('The call failed.'),
  status: z.int().optional(),
  body: z.json().optional(),
});

const LongToolAnswer = z
  .strictObject({
    when: JsonValues.optional().describe('The arguments that this answer is for.'),
    takes: Duration.optional(),
    returns: z.json().optional(),
    processed: z.boolean().optional().describe("`returns` has already been through the tool's processing."),
    fails: z.union([Text.transform((message) => ToolFailure.parse({ message })), ToolFailure]).optional(),
    hangs: z.literal(true).optional(),
  })
  .refine(...exactlyOne('returns', 'fails', 'hangs'));
export type ToolAnswer = z.infer<typeof LongToolAnswer>;

const Tools = z
  .record(z.string(), oneOrMore<z.ZodType<ToolAnswer>>(z.union([Hangs, LongToolAnswer])))
  .describe('By tool: its answer, or its answers in order. The last one repeats.');

const LongAgentAnswer = z
  .strictObject({
    says: Text.optional(),
    asks: Text.optional().describe('A remote agent needs an answer from the customer.'),
    returns: JsonValues.optional(),
    fails: Text.optional(),
    hangs: z.literal(true).optional(),
  })
  .refine(...atLeastOne('says', 'asks', 'returns', 'fails', 'hangs'));
export type AgentAnswer = z.infer<typeof LongAgentAnswer>;

const Agents = z
  .record(z.string(), oneOrMore<z.ZodType<AgentAnswer>>(z.union([Hangs, LongAgentAnswer])))
  .describe('By remote agent or delegate: its answer, or its answers in order. The last one repeats.');

const Confidence = z.number().min(0).max(1);

/** What a model makes of a message, for whichever agents declare these names. */
export const Reads = z.strictObject({
  act: z.enum(['statement', 'request', 'aside', 'greeting', 'sign_off', 'decline', 'unsure']).optional(),
  agrees: z.boolean().optional(),
  wants_person: z.boolean().optional(),
  intent: z.union([Text.transform((name) => ({ [name]: 1 })), z.record(z.string(), Confidence)]).optional(),
  answers: z.record(z.string(), z.string()).optional().describe("By field, in the customer's words."),
  implied: z.record(z.string(), Confidence).optional().describe('The answers that are only implied.'),
  breaks_rule: z.array(Text).optional().describe("The answers that break their field's rule."),
  holds: z.array(Text).optional().describe('The conditions in plain words that hold.'),
});
export type Reads = z.infer<typeof Reads>;

const ModelAnswer = z
  .strictObject({
    reads: Reads.optional(),
    says: z.string().optional(),
    calls: oneOrMore(z.record(z.string(), JsonValues)).optional().describe('By tool, its arguments.'),
    fails: z.enum(['timeout', 'rate_limit', 'unavailable', 'refused', 'malformed']).optional(),
  })
  .refine(
    ({ reads, says, calls, fails }) =>
      [reads, says ?? calls, fails].filter((part) => part !== undefined).length === 1,
    'expected reads, or fails, or says and calls',
  );
export type ModelAnswer = z.infer<typeof ModelAnswer>;

const Decision = {
  name: ShortText.optional(),
  decides: ShortText.optional(),
  fields: JsonValues.optional(),
  apply: z.boolean().optional().describe("Performs the decision's action at once."),
};

const Person = z
  .strictObject({
    ...Decision,
    joins: z.literal(true).optional(),
    says: MessageText.optional(),
    disconnects: z.literal(true).optional(),
    reason: ShortText.optional().describe('Why they left, such as transferred or abandoned.'),
    survey: z
      .strictObject({ question: MessageText.optional(), expires_after: Duration.optional() })
      .optional(),
    wraps_up: z.strictObject({ code: ShortText.optional() }).optional(),
    unreachable: Text.optional().describe("The desk's error."),
  })
  .refine(...exactlyOne('joins', 'says', 'disconnects', 'decides', 'wraps_up', 'unreachable'));
export type Person = z.infer<typeof Person>;

const Reviewer = z
  .strictObject({
    ...Decision,
    message: MessageText.optional().describe('For the customer.'),
    via: z.enum(['api', 'inbox']).optional(),
    claims: z.literal(true).optional(),
    assigns: z.strictObject({ to: ShortText.optional(), team: ShortText.optional() }).optional(),
    cancels: z.literal(true).optional(),
  })
  .refine(...exactlyOne('decides', 'claims', 'assigns', 'cancels'));
export type Reviewer = z.infer<typeof Reviewer>;

function isPattern(text: string): boolean {
  try {
    return Boolean(new RegExp(text, 'u'));
  } catch {
    return false;
  }
}

const Wording = z
  .strictObject({
    contains: oneOrMore(Text).optional(),
    lacks: oneOrMore(Text).optional(),
    matches: Text.refine(isPattern, 'expected a regular expression').optional(),
  })
  .refine(...atLeastOne('contains', 'lacks', 'matches'));
export type Wording = z.infer<typeof Wording>;

const ACTIONS = {
  customer: z
    .union([MessageText, z.strictObject({ placeholder: Text })])
    .optional()
    .describe('What the customer says.'),
  person: z
    .union([z.enum(['joins', 'disconnects']).transform((verb): Person => ({ [verb]: true })), Person])
    .optional()
    .describe('What the person at the desk does.'),
  reviewer: z
    .union([z.enum(['claims', 'cancels']).transform((verb): Reviewer => ({ [verb]: true })), Reviewer])
    .optional()
    .describe('What a reviewer does with the latest task.'),
  wait: Duration.optional().describe('Time passes.'),
  session: z.enum(['open', 'reset']).optional(),
  survey: z.strictObject(SurveyAnswer.shape).optional().describe('The customer rates the person.'),
  callback: LongAgentAnswer.optional().describe('An asynchronous remote agent answers.'),
};

const EXPECTATIONS = {
  reply: z
    .union([Text, Wording, z.array(z.union([Text, Wording]))])
    .optional()
    .describe('All that the agents say in this step: one text, or a list of messages. [] is silence.'),
  agent: Text.optional().describe('The active agent.'),
  status: SessionStatus.optional(),
  values: JsonValues.refine(...NOT_EMPTY)
    .optional()
    .describe("Some of the active agent's values. null is no value."),
  called: z
    .record(z.string(), JsonValues)
    .refine(...NOT_EMPTY)
    .optional()
    .describe('By tool, some of the arguments of a call in this step.'),
  not_called: oneOrMore(Text).optional(),
  trace: oneOrMore(
    z.union([
      Text.transform((type) => ({ [type]: {} })),
      z
        .record(z.string(), JsonValues)
        .refine((event) => Object.keys(event).length === 1, 'expected one event'),
    ]),
  )
    .optional()
    .describe('Events in order, each with some of its data. Others may come between.'),
  refused: Text.optional().describe('The code with which the action is refused.'),
};

export const ScenarioStep = z
  .strictObject({
    ...ACTIONS,
    after: Duration.optional().describe('Time that passes before the action.'),
    metadata: JsonValues.optional().describe("Sent with the customer's message."),
    tools: Tools.optional(),
    agents: Agents.optional(),
    model: oneOrMore(ModelAnswer).optional().describe("The model's answers in this step, in order."),
    ...EXPECTATIONS,
  })
  .refine(...exactlyOne(...Object.keys(ACTIONS)));
export type ScenarioStep = z.infer<typeof ScenarioStep>;

const { agentId, ...opening } = NewSession.shape;

const GIVEN = {
  start: z
    .strictObject({
      at: z.iso.datetime({ offset: true, error: 'expected a time such as 2030-01-07T09:00:00Z' }).optional(),
      agent: agentId,
      ...opening,
    })
    .optional(),
  placeholders: z.record(z.string(), MessageText).optional().describe('Stand-ins for sensitive answers.'),
  tools: Tools.optional(),
  agents: Agents.optional(),
};

export const Scenario = z.strictObject({
  name: Text,
  ...GIVEN,
  steps: z
    .array(ScenarioStep)
    .refine(
      (steps) => steps.some((step) => countOf(Object.keys(EXPECTATIONS), step)),
      `this test expects nothing; give a step one of ${Object.keys(EXPECTATIONS).join(', ')}`,
    ),
});
export type Scenario = z.infer<typeof Scenario>;

/** A file in a project's `tests/`. What stands beside `tests` holds for each of them. */
export const ScenarioFile = z.strictObject({
  ...GIVEN,
  tests: z.array(Scenario, { error: 'expected a list of tests' }).min(1, 'expected at least one test'),
});
export type ScenarioFile = z.infer<typeof ScenarioFile>;

export const ExportedTest = Success.extend({ yaml: z.string().describe("A file for the project's tests/.") });
export type ExportedTest = z.infer<typeof ExportedTest>;
