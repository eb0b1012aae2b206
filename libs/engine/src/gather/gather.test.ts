import { checkProject } from '@handback/language';
import { dedent, given, sourcesOf, type Conversation } from '@handback/testing';

const shop = (gather: string, rest = '') =>
  `AGENT: Shop\nGOAL: "Sell"\nGATHER:\n${dedent(gather).replace(/^(?=.)/gm, '  ')}\n${dedent(rest)}`;
const codes = (source: string) =>
  checkProject(sourcesOf(source)).diagnostics.map(({ severity, code }) => `${severity} ${code}`);
/** What the latest turn stored. */
const stored = (chat: Conversation) =>
  Object.fromEntries(chat.events('dsl_collect').map(({ field, value }) => [field, value]));

const PARCEL = shop(`
  order_id:
    prompt: "Order number?"
  refund_amount:
    prompt: "How much?"
    type: currency
  email:
    prompt: "Email?"
    type: email
`);

const withChild = (field: string, onReturn = 'continue') => `
  SUPERVISOR: Desk
  GOAL: "Route"
  INTENTS:
    repair: "Something needs mending."
    billing: "Invoices and charges."
  HANDOFF:
    - TO: Repairs
      WHEN: intent.category == "repair" AND ticket IS NOT SET
      RETURN: true
      ON_RETURN:
        action: ${onReturn}
        map: {answer: ticket}
    - TO: Billing
      WHEN: intent.category == "billing"
      RETURN: true
  AGENT: Repairs
  GOAL: "Mend"
  GATHER:
    answer:
      prompt: "Which item?"
      ${field}
  COMPLETE:
    - WHEN: answer IS SET
      RESPOND: "Noted."
  AGENT: Billing
  GOAL: "Bill"
  COMPLETE:
    - WHEN: true
      RESPOND: "Billing here."
`;

describe('fields', () => {
  it('makes an accepted value a variable of the agent', async () => {
    const chat = await given(shop('city:', 'COMPLETE:\n  - WHEN: city IS SET\n    RESPOND: "To {{city}}."'));
    expect(await chat.say('hi')).toEqual(['Please tell me your city.']);
    expect(await chat.say("it's Oslo")).toEqual(['To Oslo.']);
  });

  it('asks only for a required field that has neither a value nor a default, and never stores the default', async () => {
    const chat = await given(shop('a:\nb:\n  required: false\nc:\n  default: 1\nd:\n  prompt: "D{{c}}?"'), {
      opening: { variables: { a: 'x' } },
    });
    expect(await chat.say('hi')).toEqual(['D?']);
    expect(chat.events('dsl_prompt')).toEqual([{ missingFields: ['d'] }]);
  });

  it('asks in declared order, and does not end the agent when every field is filled', async () => {
    const chat = await given(PARCEL);
    expect([await chat.say('hi'), await chat.say('A-1'), await chat.say('5')]).toEqual([
      ['Order number?'],
      ['How much?'],
      ['Email?'],
    ]);
    expect(await chat.say('a@b.co')).toEqual(['Is there anything else I can help you with?']);
  });

  it('fills the asked field with an answer, and no other', async () => {
    const chat = await given(PARCEL);
    await chat.say('hi', '4410');
    expect(stored(chat)).toEqual({ order_id: '4410' });
  });

  it('fills every field that one message names', async () => {
    const chat = await given(PARCEL);
    await chat.say('I want a refund of $12.50 for order A-77, and my email is Jo@example.com');
    expect(stored(chat)).toEqual({ order_id: 'A-77', refund_amount: 12.5, email: 'jo@example.com' });
  });

  it('takes the answer and a named field from one message', async () => {
    const chat = await given(PARCEL);
    expect(await chat.say('hi', 'A-77 and my email is jo@example.com')).toEqual(['How much?']);
    expect(stored(chat)).toEqual({ order_id: 'A-77', email: 'jo@example.com' });
  });

  it.each([
    'I placed an order 2 days ago',
    'I want to order 100 pens',
    'my email is broken',
    'a refund of 3 shirts',
    'A-77',
  ])('fills no unasked field from "%s"', async (text) => {
    const chat = await given(PARCEL);
    await chat.say(text);
    expect(stored(chat)).toEqual({});
  });

  it('discards a candidate that fails, says why, and keeps the other values of the message', async () => {
    const chat = await given(PARCEL);
    expect(await chat.say('order A-77, the amount is 1.200')).toEqual([
      expect.stringContaining('more than one way'),
      'How much?',
    ]);
    expect(stored(chat)).toEqual({ order_id: 'A-77' });
  });

  it('checks the type, then the place in time, then the rule', async () => {
    const chat = await given(
      shop('day:\n  type: date\n  validate: "-01$"\n  semantics:\n    temporal: future'),
    );
    expect((await chat.say('hi', 'soonish'))[0]).toBe('I could not read that as a date.');
    expect((await chat.say('2020-03-02'))[0]).toBe('That date has already passed.');
    expect((await chat.say('2030-03-02'))[0]).toBe('That does not look right.');
    await chat.say('March 1');
    expect(stored(chat)).toEqual({ day: '2030-03-01' });
  });

  it("reads a time in the customer's time zone, across a change of the clocks", async () => {
    const chat = await given(shop('slot:\n  type: datetime'), { settings: 'time_zone: America/New_York' });
    await chat.say('hi', 'July 4 at 3pm');
    expect(stored(chat)).toEqual({ slot: '2030-07-04T15:00:00-04:00' });
  });

  it('finds the code that fits the rule, however it was typed', async () => {
    const chat = await given(shop('policy_number:\n  validate: "^[A-Z]{2}\\\\d{6}$"'));
    await chat.say('hi', 'it is ab123456, from 2019');
    expect(stored(chat)).toEqual({ policy_number: 'AB123456' });
  });

  it('sends the retry prompt, counts each rejection, and gives up at the limit', async () => {
    const chat = await given(
      shop(
        'code:\n  validate: "^9"\n  max_retries: 2\n  retry_prompt: "Try {{_validation_retries.code}} failed."',
      ),
    );
    expect(await chat.say('hi', '123')).toEqual(['Try 1 failed.']);
    await chat.say('456');
    expect(chat.events('validation_max_retries')).toEqual([{ field: 'code', attempts: 2 }]);
  });
});

describe('corrections', () => {
  it.each(['sorry, my order number is A-78', 'oops, I meant A-78', 'the order is A-78 not A-77'])(
    'changes a filled field after "%s" only once the customer confirms',
    async (text) => {
      const chat = await given(PARCEL);
      expect(await chat.say('hi', 'A-77', text)).toEqual(['Shall I change your order id to A-78?']);
      expect(stored(chat)).toEqual({});
      expect(await chat.say('yes')).toEqual(['I have changed your order id.', 'How much?']);
      expect(stored(chat)).toEqual({ order_id: 'A-78' });
    },
  );

  it('keeps the old value when the customer says no, and asks nothing when the value is the same', async () => {
    const chat = await given(PARCEL);
    expect(await chat.say('hi', 'A-77', 'my order is A-78', 'no')).toEqual(['How much?']);
    expect(stored(chat)).toEqual({});
    expect(await chat.say('20 for order A-77')).toEqual(['Email?']);
  });

  it('clears the dependants of a corrected field, and names them by their labels', async () => {
    const chat = await given(
      shop(
        'country:\ncity:\n  depends_on: [country]\nstreet:',
        'MESSAGES:\n  gather_field_label_city: "town"',
      ),
    );
    expect(await chat.say('hi', 'Norway', 'Oslo', 'actually the country is Sweden', 'yep')).toEqual([
      'I have changed your country.',
      'That means I need to ask again for: town.',
      'Please tell me your town.',
    ]);
  });
});

describe('a child that asks', () => {
  it('fills a field from the message that handed off only when it names it', async () => {
    expect(await (await given(withChild(''))).say('I need a repair')).toEqual(['Which item?']);
    expect((await (await given(withChild(''))).say('I need a repair, the answer is Kettle'))[0]).toBe(
      'Noted.',
    );
  });

  it("hands back a change of topic that matches a parent's intent", async () => {
    const chat = await given(withChild(''));
    expect((await chat.say('I need a repair', 'my last invoice is wrong'))[0]).toBe('Billing here.');
  });

  it('takes the same sentence as the answer to a free-text field', async () => {
    const chat = await given(withChild('type: free_text'));
    expect((await chat.say('I need a repair', 'my last invoice is wrong'))[0]).toBe('Noted.');
  });

  it('stores neither "I don\'t know" nor "never mind"', async () => {
    const chat = await given(withChild(''));
    expect((await chat.say('I need a repair', "I don't know")).at(-1)).toBe('Which item?');
    await chat.say('never mind');
    expect(chat.events('return_to_parent')).toHaveLength(1);
    expect(stored(chat)).toEqual({});
  });

  it('never replays the answer to a sensitive field, and shows it nowhere', async () => {
    const chat = await given(
      withChild(
        'sensitive: true\n      validate: "^9"',
        'resume_intent\n        resume_with: latest_child_user_utterance',
      ),
    );
    await chat.say('I need a repair', '81736', '91736');
    expect(chat.events('resume_intent_skipped')).toMatchObject([{ reason: 'sensitive_answer' }]);
    expect(JSON.stringify(await chat.detail())).not.toMatch(/"[^"]*\b[89]1736\b/);
  });
});

describe('intents and conditions in plain words', () => {
  const routed = (when: string, head = '') =>
    given(
      `AGENT: Bikes\nGOAL: "Help"\n${head}\nHANDOFF:\n  - TO: Other\n    WHEN: ${when}\nAGENT: Other\nGOAL: "Help"\nCOMPLETE:\n  - WHEN: true\n    RESPOND: "Routed."`,
    );

  it('merges INTENTS sections, and sets the category and its confidence', async () => {
    const chat = await routed(
      'intent.category == "hire" AND intent.confidence > 0.5',
      "INTENTS:\n  - sell\nINTENTS:\n  hire: 'Renting a bike'",
    );
    expect(await chat.say('I would like to rent one')).toEqual(['Routed.']);
  });

  it('matches no intent below the confidence floor, and asks what the customer needs', async () => {
    const chat = await routed('intent.category == "hire"', 'INTENTS:\n  hire: "Renting a bike"');
    expect(await chat.say('lovely weather')).toEqual([expect.stringContaining('What do you need?')]);
  });

  it('prefers the keyword of the most words, at a confidence of a half', async () => {
    const chat = await routed(
      'intent.category == "b"',
      'NLU:\n  categories:\n    - NAME: a\n      PATTERNS: ["tyre"]\n    - NAME: b\n      PATTERNS: ["flat tyre"]',
    );
    await chat.say('a FLAT tyre');
    expect(chat.events('pipeline_classify')).toEqual([{ category: 'b', confidence: 0.5 }]);
  });

  it.each([
    ['the customer wants to speak to a human', ['get me a person'], true],
    ['the customer wants to speak to a human', ["I don't need a person"], false],
    ['the customer is angry or asks for a person twice', ['get me a person'], false],
    ['the customer is angry or asks for a person twice', ['get me a person', 'a human, please'], true],
    ['the customer asks for a person about a lost bike', ['get me a person'], false],
    ['the customer asks about something other than bike hire', ['where is my invoice?'], true],
    ['the customer asks about something other than bike hire', ['can I hire two?'], false],
    ['the customer asks about something other than bike hire', ['what do you mean?'], false],
    ['the customer is angry', ['the customer is angry'], false],
  ])('judges "%s" after %j as %s with no model', async (prose, messages, holds) => {
    const chat = await routed(`"${prose}"`);
    expect((await chat.say(...messages)).includes('Routed.')).toBe(holds);
  });
});

it.each([
  ['true', 1],
  ['intent.category == "rides"', 0],
])(
  'lets a child hand back a request outside its subject unless an intent sent it there: %s',
  async (when, handBacks) => {
    const chat = await given(`
    SUPERVISOR: Hub
    GOAL: "Route"
    INTENTS:
      rides: "Tandems and scooters"
    HANDOFF:
      - TO: Bikes
        WHEN: ${when}
        RETURN: false
    AGENT: Bikes
    GOAL: "Hire out"
    HANDOFF:
      - TO: Hub
        WHEN: "the customer asks about something other than bike hire"
        RETURN: false
  `);
    await chat.say(handBacks ? 'where is my invoice?' : 'do you have a tandem?');
    expect(
      chat.events('handoff_condition_check').filter(({ target, result }) => target === 'Hub' && result),
    ).toHaveLength(handBacks);
  },
);

describe('further keys', () => {
  it.each([
    [
      'ENTITIES:\n  size:\n    TYPE: enum\n    VALUES: [small, large]\n    SYNONYMS:\n      large: [big, extra roomy]',
    ],
    [
      'NLU:\n  entities:\n    - NAME: size\n      VALUES: [small, large]\n      SYNONYMS:\n        large: [big]',
    ],
  ])('stores a synonym as its value, from %j', async (entities) => {
    const chat = await given(shop('box:\n  entity_ref: size', entities));
    await chat.say('hi', 'the big one please');
    expect(stored(chat)).toEqual({ box: 'large' });
  });

  it.each([
    ['blue, tag T-12 on shelf 400', 'T-12'],
    ['none attached', 'none attached'],
  ])("finds a value by an entity's pattern, which rejects nothing: %s", async (text, tag) => {
    const chat = await given(shop('tag:\n  entity_ref: tag', 'ENTITIES:\n  tag:\n    PATTERN: "T-\\\\d+"'));
    await chat.say('hi', text);
    expect(stored(chat)).toEqual({ tag });
  });

  it('searches every message with extraction_pattern, and never asks for an extract_only field', async () => {
    const chat = await given(
      shop(
        'coupon:\n  prompt_mode: extract_only\n  extraction_pattern: "SAVE(\\\\d+)"\n  extraction_group: 1\ncity:',
      ),
    );
    expect(await chat.say('hi')).toEqual(['Please tell me your city.']);
    const other = await given(
      shop(
        'coupon:\n  prompt_mode: extract_only\n  extraction_pattern: "SAVE(\\\\d+)"\n  extraction_group: 1\ncity:',
      ),
    );
    await other.say('got SAVE20 in the post');
    expect(stored(other)).toEqual({ coupon: '20' });
  });

  it('takes a short hint as another name for an optional field', async () => {
    const chat = await given(shop('promo_code:\n  required: false\n  extraction_hints: [voucher]'));
    await chat.say('my voucher is X-200');
    expect(stored(chat)).toEqual({ promo_code: 'X-200' });
  });

  it.each([
    ['yes', 'Please tell me your card text.'],
    ['no', 'Please tell me your city.'],
  ])('asks for a field only while its activation holds: %s', async (answer, next) => {
    const chat = await given(
      shop(
        'gift:\n  type: boolean\ncard_text:\n  activation:\n    when: gift == true\nnote:\n  activation: optional\ncity:',
      ),
    );
    expect(await chat.say('hi', answer)).toEqual([next]);
  });

  it.each([
    ['type: email\n  list: true', 'a@b.co, c@d.co and e@f.co', ['a@b.co', 'c@d.co', 'e@f.co']],
    ['type: email\n  list: true', 'a@b.co and nonsense', undefined],
    ['options: [ham, egg, tofu]\n  list: true', 'ham and egg', ['ham', 'egg']],
    ['type: currency\n  range: true', 'between $1,000 and $2,500', { low: 1000, high: 2500 }],
    ['type: number\n  range: true', '10-20', { low: 10, high: 20 }],
    ['type: number\n  range: true', '5 to 10k', undefined],
    ['type: date\n  range: true', 'from March 3 to March 9', { low: '2030-03-03', high: '2030-03-09' }],
  ])('reads a whole list or range, or nothing: %j, "%s"', async (keys, text, value) => {
    const chat = await given(shop(`pick:\n  ${keys}`));
    await chat.say('hi', text);
    expect(stored(chat).pick).toEqual(value);
  });

  it('asks before it keeps an inferred value, unless told not to, and drops one that is not sure enough', async () => {
    const inferring = (keys: string) =>
      given(shop(`cause:\n  options: [fire, theft]\n  infer: true\n  ${keys}`));
    const chat = await inferring('');
    expect(await chat.say('we had a fire')).toEqual(['Am I right that your cause is fire?']);
    await chat.say('yes');
    expect(stored(chat)).toEqual({ cause: 'fire' });
    const trusting = await inferring('infer_confirm: false');
    await trusting.say('we had a fire');
    expect(stored(trusting)).toEqual({ cause: 'fire' });
    expect(await (await inferring('infer_confidence: 0.95')).say('we had a fire')).toEqual([
      'Please tell me your cause.',
    ]);
  });
});

it.each([
  ['a:\n  max_retries: 2', '', 'error GATHER_VALIDATION_RULE_REQUIRED'],
  ['a:\n  type: number\n  max_retries: 2', '', 'warning GATHER_VALIDATION_RULE_REQUIRED'],
  ['a:\n  validation_process: LLM\n  validate: "A real city"', '', 'warning VALIDATION_NEEDS_MODEL'],
  ['a:\n  promt: "A?"', '', 'warning W170'],
  ['a:\n  validate: |\n    one\n    two', '', 'warning W174'],
  ['a:\n  validate: {min: 1}', '', 'warning W175'],
  ['a:\n  validate: min(1)', '', 'warning VALIDATION_IS_PATTERN'],
  ['a:\n  required: false\n  default: 1', '', 'warning W822'],
  ['a:\n  entity_ref: size', '', 'error UNKNOWN_ENTITY'],
  ['a:\n  extraction_pattern: "x"\n  extraction_group: 1', '', 'error INVALID_EXTRACTION_GROUP'],
  ['a:\n  depends_on: [b]', '', 'warning UNKNOWN_GATHER_DEPENDENCY'],
  ['a:\n  depends_on: [a]', '', 'error GATHER_DEPENDENCY_CYCLE'],
  ['a:\na:', '', 'error DUPLICATE_GATHER_FIELD'],
  ['a:\nb:', 'COMPLETE:\n  - WHEN: a IS SET', 'warning UNUSED_REQUIRED_GATHER_FIELD'],
  ['a:', 'ENTITIES:\n  size:\n    type: number', 'warning W171'],
  ['a:', 'ENTITIES:\n  size:\n    TYPE: numbr', 'warning W172'],
  ['a:', 'ENTITIES:\n  size:\n    VALUES: [s]\n    SYNONYMS:\n      l: [big]', 'error UNKNOWN_ENTITY_VALUE'],
  ['a:', 'INTENTS:\n  hire: Renting a bike', 'warning W463'],
])('reports %j %j as %s', (gather, rest, code) => {
  expect(codes(shop(gather, rest))).toContain(code);
});

it.each([
  ['Actually make it 900', 'Shall I change your amount to 900?'],
  ['no, make that 900', 'Shall I change your amount to 900?'],
  ['I meant 900', 'Shall I change your amount to 900?'],
  ['Make it 3', 'Email?'],
  ['Actually I could make it 3', 'Email?'],
])('after one number, and asked for another, answers "%s" with "%s"', async (text, reply) => {
  const chat = await given(`
    AGENT: Form
    GOAL: "Ask"
    GATHER:
      amount:
        type: number
      instalments:
        type: integer
      email:
        prompt: "Email?"
  `);
  expect(await chat.say('hi', '90', text)).toEqual([reply]);
});

it('takes "I meant" for the answer that was last given, a corrected one too', async () => {
  const chat = await given(`
    AGENT: Form
    GOAL: "Ask"
    GATHER:
      order_id:
      postcode:
      email:
        type: email
  `);
  await chat.say('hi', 'A-77', '94107', 'Sorry, my order id is A-78', 'yes');
  expect(await chat.say('I meant A-79')).toEqual(['Shall I change your order id to A-79?']);
});
