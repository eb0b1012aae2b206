import { sourcesOf, WEBHOOK_SECRET } from '@handback/testing';

const tool = (name: string, method: string, confirm = 'never'): string => `
  TOOLS:
    ${name}() -> object
      description: "Call ${name}"
      type: http
      method: ${method}
      endpoint: "{{config.OUTSIDE}}/${name}"
      confirm: ${confirm}
  FLOW:
    work:
      REASONING: false
      CALL: ${name}()
      ON_SUCCESS:
        RESPOND: "Done: {{receipt}}."
        THEN: COMPLETE
      ON_FAIL:
        RESPOND: "Not known to be done."
        THEN: COMPLETE`;

const desk = (name: string, routing: string): string => `
  AGENT: ${name}
  GOAL: "Pass everyone on"
  ESCALATE:
    triggers:
      - WHEN: true
        REASON: "Everyone gets a person"
    routing: { ${routing}, post_agent: end }`;

const AGENTS = `
  AGENT: Parent
  GOAL: "Get a PIN from a child"
  MEMORY:
    session:
      - town
  HANDOFF:
    - TO: Child
      WHEN: town IS NOT SET
      EXPECT_RETURN: true
      ON_RETURN:
        MAP:
          town: town
  COMPLETE:
    - WHEN: town IS SET
      RESPOND: "Back from {{town}}."

  AGENT: Child
  GOAL: "Ask"
  GATHER:
    pin:
      prompt: "PIN?"
      sensitive: true
    town:
      prompt: "Town?"
  COMPLETE:
    - WHEN: pin == "2468" AND town IS SET

  AGENT: Office
  GOAL: "Have the clerk look"
  MEMORY:
    session:
      - receipt
  DELEGATE:
    - TO: Clerk
      WHEN: true
      TIMEOUT: 10m
      RETURNS:
        receipt: receipt
  COMPLETE:
    - WHEN: receipt IS SET
      RESPOND: "The clerk found {{receipt}}."

  AGENT: Clerk
  GOAL: "Look"${tool('look', 'GET')}

  AGENT: Till
  GOAL: "Pay"${tool('pay', 'POST')}

  AGENT: Careful
  GOAL: "Ask, then cancel"${tool('cancel', 'POST', 'always')}

  AGENT: Review
  GOAL: "Have a reviewer decide"
  ESCALATE:
    triggers:
      - WHEN: input == "loan"
        REASON: "Every loan is reviewed"
      - WHEN: input == "fraud"
        REASON: "It cannot wait"
        PRIORITY: critical
    on_human_complete:
      - IF decision == "no": COMPLETE
${desk('Inside', 'connection: inside')}
${desk('Outside', 'connection: outside')}

  AGENT: Visits
  GOAL: "Get a visit booked"
  MEMORY:
    session:
      - slot
  HANDOFF:
    - TO: Booker
      WHEN: slot IS NOT SET
      ENDPOINT: "{{config.OUTSIDE}}/booker"
      EXPECT_RETURN: true
      ASYNC: true
      TIMEOUT: 1h
      ON_RETURN:
        MAP:
          slot: slot
  COMPLETE:
    - WHEN: slot IS SET
      RESPOND: "See you at {{slot}}."

  AGENT: Cafe
  GOAL: "Remember a drink"
  MEMORY:
    persistent:
      - PATH: user.usual
    remember:
      - WHEN: drink IS SET
        STORE: drink -> user.usual
  GATHER:
    drink:
      prompt: "Drink? Usually {{user.usual}}."
  COMPLETE:
    - WHEN: drink IS SET
`;

const SETTINGS = `
  entry: Parent
  config: { OUTSIDE: '\${OUTSIDE}' }
  connections:
    inside: { type: builtin }
    outside: { type: webhook, url: '\${OUTSIDE}/desk', secret: ${WEBHOOK_SECRET} }
  sla:
    policies: [{ priority: critical, due: 1m, levels: [{ team: leads, due: 1h }] }]
    webhooks: [{ url: '\${OUTSIDE}/events', secret: ${WEBHOOK_SECRET}, events: [task.created] }]
`;

/** An agent for each kind of wait. */
export const WAITS = sourcesOf(AGENTS, { settings: SETTINGS });
