import type { Sources } from '@handback/language';

export const PROJECT = 'shop';
export const DESK_SECRET = 'a desk secret for tests only';
export const SLOW_TIMEOUT_MS = 1500;

const tools = (url: string): string => `
TOOLS:
  quote(item: string) -> object
    type: http
    method: GET
    endpoint: "${url}/quote/{item}"
  reserve(item: string, price: string) -> object
    type: http
    method: POST
    endpoint: "${url}/reserve/{item}/{price}"
    idempotency_header: Idempotency-Key
    confirm: never
  pay(item: string) -> object
    type: http
    method: POST
    endpoint: "${url}/pay/{item}"
    confirm: never`;

/** A read, a write that can be repeated and one that cannot. */
const SALE = `
FLOW:
  entry_point: look
  look:
    REASONING: false
    CALL: quote(item: item)
      AS: quoted
    THEN: hold
  hold:
    REASONING: false
    CALL: reserve(item: item, price: quoted.price)
      AS: held
    THEN: charge
  charge:
    REASONING: false
    CALL: pay(item: item)
      AS: paid
    ON_FAIL:
      SET: result = paid.error.code
      THEN: tell
    ON_SUCCESS:
      SET: result = paid.receipt
      THEN: tell
  tell:
    REASONING: false
    RESPOND: "{{item}} at {{quoted.price}} under {{held.hold}}: {{result}}."
    THEN: COMPLETE`;

const ITEM = `
GATHER:
  item:
    prompt: "Which item?"`;

const route = (word: string, to: string): string => `
  - TO: ${to}
    WHEN: input == "${word}"
    PASS: [account]
    EXPECT_RETURN: true
    ON_RETURN:
      action: continue
      map:
        item: last_item`;

const delegating = (name: string, timeout: string, edition: number): string => `
AGENT: ${name}
GOAL: "Have a clerk make the sale"
${ITEM}
DELEGATE:
  - TO: Clerk
    WHEN: item IS SET
    INPUT:
      item: item
    RETURNS:
      result: result
    TIMEOUT: ${timeout}
    ON_FAILURE: RESPOND "The clerk took too long."
COMPLETE:
  - WHEN: result IS SET
    RESPOND: "Edition ${edition}: {{delegate_result.response}}"
  - WHEN: item IS SET
    RESPOND: "Edition ${edition}: no sale."`;

const transferring = (name: string, queue: string, edition: number): string => `
AGENT: ${name}
GOAL: "Bring in a person"
${ITEM}
ESCALATE:
  triggers:
    - WHEN: item IS SET
      REASON: "The customer needs advice"
  routing:
    connection: desk
    queue: ${queue}
    post_agent: return
COMPLETE:
  - WHEN: escalation.outcome IS SET
    RESPOND: "Edition ${edition}: the advice on {{item}} is {{escalation.outcome}}."`;

/** The project under test. Its agents name their edition, so a transcript shows which version ran each turn. */
export const shop = (url: string, edition: number): Sources => ({
  'handback.yaml': `
entry: Front
escalation:
  queues:
    unstaffed: { pickup_within: 2s }
connections:
  desk: { type: webhook, url: "${url}/desk", secret: "${DESK_SECRET}" }
sla:
  webhooks:
    - { url: "${url}/tasks", secret: "${DESK_SECRET}" }
`,
  'agents/shop.agent.abl': `
SUPERVISOR: Front
GOAL: "Sign the customer in, then route each request"
MEMORY:
  session:
    - account
    - last_item
HANDOFF:
  - TO: Sign_In
    WHEN: account IS NOT SET
    EXPECT_RETURN: true
    ON_RETURN:
      action: resume_intent
      map:
        number: account
${route('buy', 'Seller')}
${route('order', 'Orders')}
${route('rush', 'Rush_Orders')}
${route('advice', 'Advice')}
${route('night', 'Night_Advice')}
${route('refund', 'Refunds')}
COMPLETE:
  - WHEN: input == "leave"
    RESPOND: "Edition ${edition}: goodbye {{account}}, enjoy {{last_item}}."

AGENT: Sign_In
GOAL: "Find out who the customer is"
GATHER:
  number:
    prompt: "Edition ${edition}: your account?"
COMPLETE:
  - WHEN: number IS SET
    RESPOND: "Hello {{number}}."

AGENT: Seller
GOAL: "Make the sale in the conversation"
${tools(url)}
${ITEM}
${SALE}

AGENT: Clerk
GOAL: "Make the sale unseen"
${tools(url)}
${SALE}
${delegating('Orders', '10m', edition)}
${delegating('Rush_Orders', `${SLOW_TIMEOUT_MS}ms`, edition)}
${transferring('Advice', 'staffed', edition)}
${transferring('Night_Advice', 'unstaffed', edition)}

AGENT: Refunds
GOAL: "Have a reviewer decide"
${ITEM}
ESCALATE:
  triggers:
    - WHEN: item IS SET
      REASON: "A refund needs approval"
  on_human_complete:
    - IF always: CONTINUE
COMPLETE:
  - WHEN: escalation.decision IS SET
    RESPOND: "Edition ${edition}: the refund of {{item}} is {{escalation.decision}}."
`,
});
