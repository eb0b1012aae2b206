import { MINUTE } from '@handback/contracts';
import { dedent, given } from '@handback/testing';

const indent = (text, width) => dedent(text).replaceAll('\n', `\n${' '.repeat(width)}`);

/** A desk that has a guest checked in before it takes any request. */
const hotel = (onReturn, { route = '', desk = '', child = '', gate = 'room IS NOT SET' } = {}) => `
  SUPERVISOR: Desk
  GOAL: "Look after guests"
  INTENTS:
    towels: "The guest wants fresh towels."
    taxi: "The guest wants a taxi."
  HANDOFF:
    - TO: Check_In
      WHEN: ${gate}
      EXPECT_RETURN: true
      ${onReturn && `ON_RETURN:\n        ${indent(onReturn, 8)}`}
      ${route}
    - TO: Towels
      WHEN: intent.category == "towels"
      PASS: [room]
    - TO: Taxi
      WHEN: intent.category == "taxi"
  ${indent(desk, 2)}

  AGENT: Check_In
  GOAL: "Find the guest's room"
  GATHER:
    room:
      prompt: "Which room?"
    code:
      prompt: "Your booking code?"
    note:
      prompt: "Anything else?"
      required: false
  ${indent(child, 2)}
  COMPLETE:
    - WHEN: room IS SET AND code IS SET
      SET: floor = 3
      RESPOND: "Found you."

  AGENT: Towels
  GOAL: "Send towels"
  COMPLETE:
    - WHEN: handoff_from IS SET
      RESPOND: "Towels are coming to {{room}}."

  AGENT: Taxi
  GOAL: "Call a taxi"
  GATHER:
    destination:
      prompt: "Where to?"
`;

const TOWELS = 'I need fresh towels';
const TAXI = 'Can you get me a taxi?';

async function checkIn(agents, options?) {
  const chat = await given(agents, options);
  const replies = await chat.say(TOWELS, 'R-12', 'BK-9');
  return { chat, replies, values: (await chat.detail()).threads[0].values };
}
const types = (chat) => chat.last.traced.map(({ type }) => type);

describe('a child that completes', () => {
  it('returns, closes its thread and reactivates the parent', async () => {
    const { chat } = await checkIn(hotel(''));
    expect((await chat.detail()).threads).toMatchObject([{ agent: 'Desk', status: 'active' }]);
    expect(chat.events('thread_return')).toEqual([{ from: 'Check_In', to: 'Desk' }]);
    expect(chat.events('completion_check')).toMatchObject([{ result: true, source: 'post_turn_eval' }]);
  });

  it("leaves its replies in the parent's history, even under HISTORY: none", async () => {
    const { chat } = await checkIn(hotel('', { route: 'HISTORY: none' }));
    const { stack } = (await chat.runtime.archive.stored(chat.ref)).session;
    const shown = (await chat.detail()).messages.slice(stack[0].historyFrom);
    expect(shown.filter(({ name }) => name === 'Check_In')).toHaveLength(3);
  });

  it('says nothing of its own without RESPOND', async () => {
    const { replies } = await checkIn(hotel('action: resume_intent').replace('RESPOND: "Found you."', ''));
    expect(replies).toEqual(['Towels are coming to R-12.']);
  });
});

describe('the values that return', () => {
  it('are, without a map, the gathered ones under their own names, and no others', async () => {
    expect((await checkIn(hotel(''))).values).toEqual({ room: 'R-12', code: 'BK-9' });
  });

  it("are only the listed ones with a map: the child's name on the left, the parent's on the right", async () => {
    const { chat, values } = await checkIn(hotel('map:\n  code: booking'));
    expect(values).toEqual({ booking: 'BK-9' });
    expect(chat.events('handoff_return_handler')).toMatchObject([{ mappedFields: ['booking'] }]);
  });

  it('are traced, but for long ones, and masked where either agent holds them sensitive', async () => {
    const onReturn = `map: {room: room, code: booking, floor: level}\nset: {essay: "${'long '.repeat(50)}"}`;
    const desk = 'MEMORY:\n  session:\n    - name: level\n      sensitive: true';
    const agents = hotel(onReturn, { desk }).replace('"Your booking code?"', '$&\n      sensitive: true');
    const [{ setFields, values }] = (await checkIn(agents)).chat.events('handoff_return_handler');
    expect(setFields).toEqual(['essay']);
    expect(values).toEqual({ room: 'R-12', booking: '[REDACTED]', level: '[REDACTED]' });
  });

  it('are none under an empty map', async () => {
    expect((await checkIn(hotel('map: {}'))).values).toEqual({});
  });

  it('are none from an unmapped route under unmapped_returns: none', async () => {
    expect((await checkIn(hotel(''), { settings: 'unmapped_returns: none' })).values).toEqual({});
  });

  it('may come from GATHER or SET, and one with no value is passed over', async () => {
    const { chat, values } = await checkIn(hotel('map: {room: room, floor: floor, note: note}'));
    expect(values).toEqual({ room: 'R-12', floor: 3 });
    expect(chat.events('memory_error')).toEqual([]);
  });

  it.each([
    ['""', 'kept'],
    ['null', 'kept'],
    ['0', 0],
    ['false', false],
  ])("leave the parent's value alone only when empty: %s gives %j", async (literal, floor) => {
    const agents = hotel('map: {floor: floor}').replace('floor = 3', `floor = ${literal}`);
    const { chat, values } = await checkIn(agents, { opening: { variables: { floor: 'kept' } } });
    expect(values).toEqual({ floor });
    expect(chat.events('handoff_return_handler')[0].preservedMappedFields).toEqual(
      floor === 'kept' ? ['floor'] : [],
    );
  });

  it('are written in the order clear, map, set, whatever the source says, and then the action runs', async () => {
    const onReturn = `
      action: resume_intent
      set:
        room: "Suite {{room}}"
      map:
        room: room
      clear: [room, stale]`;
    const { chat, replies, values } = await checkIn(hotel(onReturn), {
      opening: { variables: { stale: 1 } },
    });
    expect([values, replies.at(-1)]).toEqual([{ room: 'Suite R-12' }, 'Towels are coming to Suite R-12.']);
    expect(chat.events('handoff_return_handler')).toMatchObject([
      { setFields: ['room'], clearedFields: ['room', 'stale'] },
    ]);
    expect(types(chat).indexOf('handoff_return_handler')).toBeLessThan(types(chat).indexOf('resume_intent'));
  });

  it.each(['map: {room: room, code: trip.rate}', 'set:\n  trip.rate = 1', 'clear: [stale, trip.rate]'])(
    'are all cancelled, with the RESPOND and in silence, by one read-only target in %j',
    async (effect) => {
      const desk = `
        MEMORY:
          persistent:
            - PATH: trip.rate
              SCOPE: execution_tree
              ACCESS: read
        RETURN_HANDLERS:
          welcome:
            RESPOND: "Welcome."`;
      const { chat, replies, values } = await checkIn(hotel(`handler: welcome\n${effect}`, { desk }), {
        opening: { variables: { stale: 1 } },
      });
      expect([values, replies]).toEqual([{ stale: 1 }, ['Found you.']]);
      expect(chat.events('memory_error')).toMatchObject([{ field: 'trip.rate', reason: 'read_only' }]);
    },
  );
});

describe('a return handler', () => {
  it('serves several routes, clearing before the map and responding after it', async () => {
    const child = (name) => `
      AGENT: ${name}
      GOAL: "Take an order"
      GATHER:
        item:
          prompt: "Which ${name}?"
      COMPLETE:
        - WHEN: item IS SET`;
    const chat = await given(`
      SUPERVISOR: Bar
      GOAL: "Take orders"
      INTENTS:
        tea: "Wants tea."
        cake: "Wants cake."
      RETURN_HANDLERS:
        noted:
          CLEAR: [item]
          RESPOND: "One {{item}}."
          CONTINUE: true
      HANDOFF:
        - TO: Tea
          WHEN: intent.category == "tea"
          RETURN: true
          ON_RETURN: noted
        - TO: Cake
          WHEN: intent.category == "cake"
          RETURN: true
          ON_RETURN:
            handler: noted
      ${child('Tea')}
      ${child('Cake')}`);
    expect(await chat.say('Some tea please', 'Assam')).toEqual(['One Assam.']);
    expect(await chat.say('Some cake please', 'Lemon')).toEqual(['One Lemon.']);
  });

  it('replays the request under RESUME_INTENT', async () => {
    const { replies } = await checkIn(
      hotel('handler: again', { desk: 'RETURN_HANDLERS:\n  again:\n    RESUME_INTENT: true' }),
    );
    expect(replies).toEqual(['Found you.', 'Towels are coming to R-12.']);
  });
});

describe('after the return', () => {
  it.each(['action: continue', ''])(
    'the parent just resumes under %j, with no replay and no routing',
    async (onReturn) => {
      const { chat, replies } = await checkIn(hotel(onReturn));
      expect([replies, chat.last.state.agent]).toEqual([['Found you.'], 'Desk']);
      expect([chat.events('resume_intent'), chat.events('handoff_condition_check')]).toEqual([[], []]);
    },
  );

  it('a parent that continues asks its own open question', async () => {
    const { replies } = await checkIn(
      hotel('action: continue', { desk: 'GATHER:\n  nights:\n    prompt: "How many nights?"' }),
    );
    expect(replies).toEqual(['Found you.', 'How many nights?']);
  });

  it("a parent's COMPLETE that the return made true fires, with its RESPOND", async () => {
    const desk = 'COMPLETE:\n  - WHEN: room IS SET\n    RESPOND: "Enjoy {{room}}."';
    const { chat, replies } = await checkIn(hotel('action: continue', { desk }));
    expect([replies, chat.last.action]).toEqual([['Found you.', 'Enjoy R-12.'], 'complete']);
    expect(chat.events('decision')).toMatchObject([{ decisionKind: 'completion' }]);
  });

  it('resume_intent replays the message that caused the handoff, once, and the routes see the new values', async () => {
    const { chat, replies } = await checkIn(hotel('action: resume_intent'));
    expect(replies).toEqual(['Found you.', 'Towels are coming to R-12.']);
    expect(chat.events('resume_intent')).toEqual([
      { resumeMessage: TOWELS, resumeMessageSource: 'original_handoff_utterance' },
    ]);
    expect((await chat.detail()).messages.filter(({ content }) => content === TOWELS)).toHaveLength(1);
  });

  it.each([
    ['original_handoff_utterance', TOWELS],
    ['latest_child_user_utterance', 'BK-9'],
    ['latest_session_user_utterance', 'BK-9'],
  ])('resume_with %s replays %j', async (source, resumeMessage) => {
    const { chat } = await checkIn(hotel(`action: resume_intent\nresume_with: ${source}`));
    expect(chat.events('resume_intent')).toEqual([{ resumeMessage, resumeMessageSource: source }]);
  });

  it('resume_with forwarded_return_message replays nothing when the child forwarded nothing', async () => {
    const { chat } = await checkIn(hotel('action: resume_intent\nresume_with: forwarded_return_message'));
    expect(chat.events('resume_intent_skipped')).toMatchObject([{ reason: 'no_message' }]);
  });

  it('a replayed greeting is met by asking what the customer needs', async () => {
    const chat = await given(hotel('action: resume_intent'));
    expect(await chat.say('Hello', 'R-12', 'BK-9')).toEqual(['Found you.', 'What can I help you with?']);
  });

  it('a second replay in one turn is dropped, and traced', async () => {
    const agents = hotel('action: resume_intent').replace(
      'PASS: [room]',
      'PASS: [room]\n      RETURN: true\n      ON_RETURN: resume_intent',
    );
    const { chat, replies } = await checkIn(agents);
    expect(replies).toEqual(['Found you.', 'Towels are coming to R-12.']);
    expect([chat.events('resume_intent').length, chat.events('resume_intent_depth_limit').length]).toEqual([
      1, 1,
    ]);
  });

  it('nested returns unwind in one turn, each with its own map', async () => {
    const lobby = `
  AGENT: Lobby
  GOAL: "Start"
  HANDOFF:
    - TO: Desk
      WHEN: suite IS NOT SET
      RETURN: true
      ON_RETURN:
        map: {room: suite}
  COMPLETE:
    - WHEN: suite IS SET
      RESPOND: "Go to {{suite}}."`;
    const agents = lobby + hotel('', { desk: 'COMPLETE:\n  - WHEN: room IS SET' });
    const { replies, values } = await checkIn(agents, { settings: 'entry: Lobby' });
    expect([replies, values]).toEqual([['Found you.', 'Go to R-12.'], { suite: 'R-12' }]);
  });
});

describe('a change of subject', () => {
  const unguarded = { gate: 'room IS NOT SET AND intent.category == "towels"' };

  it.each([
    '',
    'action: continue',
    'action: resume_intent',
    'action: resume_intent\nresume_with: forwarded_return_message',
  ])('pauses the child, and the parent routes the forwarded message under %j', async (onReturn) => {
    const chat = await given(hotel(onReturn, unguarded));
    expect(await chat.say(TOWELS, 'R-12', TAXI)).toEqual(['Where to?']);
    expect(chat.events('return_to_parent')).toMatchObject([{ from: 'Check_In', forwardedMessage: TAXI }]);
    expect(chat.events('resume_intent')).toEqual([
      { resumeMessage: TAXI, resumeMessageSource: 'forwarded_return_message' },
    ]);
    expect((await chat.detail()).threads.at(-1)).toEqual({
      agent: 'Check_In',
      status: 'paused',
      values: { room: 'R-12' },
    });
  });

  it('opens no gate: nothing is mapped or set, and the child resumes at its question', async () => {
    const chat = await given(hotel('action: resume_intent\nset:\n  known = true', { gate: 'known != true' }));
    expect((await chat.say(TOWELS, 'R-12', TAXI)).at(-1)).toBe('Your booking code?');
    expect(chat.events('thread_resume')).toMatchObject([
      { preservedDataKeys: expect.arrayContaining(['room']) },
    ]);
    expect((await chat.detail()).threads[0].values).toEqual({});
    expect(await chat.say('BK-9')).toEqual(['Found you.', 'Where to?']);
  });

  it('that the parent cannot place leaves the first request standing', async () => {
    const chat = await given(hotel('action: resume_intent'));
    expect((await chat.say(TOWELS, 'R-12', 'Why do you need that?')).at(-1)).toBe('Your booking code?');
    expect(await chat.say('BK-9')).toEqual(['Found you.', 'Towels are coming to R-12.']);
  });

  it("is not what a child's own route to its parent means: that finishes it, and the effects apply", async () => {
    const chat = await given(
      hotel('action: resume_intent', { child: 'HANDOFF:\n  - TO: Desk\n    WHEN: room IS SET' }),
    );
    expect(await chat.say(TOWELS, 'R-12')).toEqual(['Towels are coming to R-12.']);
  });
});

describe('RETURN_TIMEOUT', () => {
  const timed = (onFailure = '') =>
    hotel('set:\n  known = true', { route: `RETURN_TIMEOUT: 10m\n      ${onFailure}` });

  it("takes the conversation back with no return effects, and runs the route's ON_FAILURE", async () => {
    const chat = await given(timed('ON_FAILURE: RESPOND "That took too long."'));
    await chat.say(TOWELS);
    expect(await chat.wait(9 * MINUTE)).toEqual([]);
    await chat.say('R-12');
    expect(await chat.wait(MINUTE)).toEqual(['That took too long.']);
    expect(chat.events('handoff_return_timeout')).toEqual([{ from: 'Check_In', to: 'Desk' }]);
    expect((await chat.detail()).threads).toEqual([{ agent: 'Desk', status: 'active', values: {} }]);
  });

  it('is silent without ON_FAILURE, and the child starts afresh next time', async () => {
    const chat = await given(timed());
    await chat.say(TOWELS, 'R-12');
    expect(await chat.wait(10 * MINUTE)).toEqual([]);
    expect(await chat.say(TOWELS)).toEqual(['Which room?']);
  });

  it('does not fire once the child has returned', async () => {
    const { chat } = await checkIn(timed('ON_FAILURE: RESPOND "That took too long."'));
    expect(await chat.wait(20 * MINUTE)).toEqual([]);
  });
});
