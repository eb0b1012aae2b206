import { stringify } from 'yaml';
import { eventually } from './host';
import { WEBHOOK_SECRET } from './receiver';
import type { Stack } from './stack';

/**
 * A project that takes a PIN everywhere that a value can go: a handoff, a delegate, a tool's result, the user's memory,
 * a task, a desk and a webhook. The server at `url` plays the tool, the desk and the webhook.
 */
export const bank = (url: string, settings: object = {}): Record<string, string> => ({
  'handback.yaml': stringify({
    entry: 'Teller',
    sla: { webhooks: [{ url: `${url}/events`, secret: WEBHOOK_SECRET }] },
    connections: { support: { type: 'webhook', url: `${url}/desk`, secret: WEBHOOK_SECRET } },
    ...settings,
  }),
  'agents/bank.agent.abl': `
AGENT: Teller
GOAL: "Look into a payment"
ON_START:
  RESPOND: "Last time: {{user.topic}} {{user.pin}} {{user.hint}}."
MEMORY:
  remember:
    - WHEN: pin IS SET
      STORE: pin -> user.pin
    - WHEN: echoed IS SET
      STORE: echoed -> user.hint
    - WHEN: topic IS SET
      STORE: topic -> user.topic
HANDOFF:
  - TO: Doorman
    WHEN: pin IS NOT SET
    RETURN: true
    ON_RETURN:
      map: { pin: pin, topic: topic }
DELEGATE:
  - TO: Clerk
    WHEN: pin IS SET AND echoed IS NOT SET
    INPUT:
      code: pin
    RETURNS:
      echoed: echoed
    TIMEOUT: 4s
ESCALATE:
  triggers:
    - WHEN: input == "person"
      REASON: "The customer asked"
  context_for_human: [pin, echoed, topic]
  routing:
    connection: support
    metadata:
      note: "PIN {{pin}}"
HOOKS:
  before_turn:
    WHEN: echoed IS SET
      RESPOND: "Still {{echoed}}."

AGENT: Doorman
GOAL: "Ask who it is"
GATHER:
  topic:
    prompt: "What is it about?"
    type: text
  pin:
    prompt: "What is your PIN?"
    type: string
    sensitive: true
COMPLETE:
  - WHEN: pin IS SET AND topic IS SET
    RESPOND: "Got {{pin}}."

AGENT: Clerk
GOAL: "Check a PIN"
TOOLS:
  check(code: string) -> object
    type: http
    method: POST
    endpoint: "${url}/check"
    confirm: never
FLOW:
  work:
    REASONING: false
    DO:
      - CALL: check(code)
    THEN: COMPLETE
`,
});

export const BANK_PIN = '73914628';
export const BANK_TOPIC = 'a payment to Zanzibar';
/** What the tool, the desk and the webhook answer. */
export const BANK_ANSWER = { body: { echoed: `PIN ${BANK_PIN} is right` } };

/** Takes a new session of `bank` as far as the desk. Gives its path, and its id and token. */
export async function visitBank(
  stack: Stack,
  project: string,
  userId?: string,
): Promise<{ path: string; id: string; token: string }> {
  const sessions = `/api/projects/${project}/sessions`;
  const { session, token } = (await stack.call('POST', sessions, { body: { caller: { userId } } })).body;
  for (const [turn, text] of ['Hello', BANK_TOPIC, BANK_PIN, 'person', `Again, it is ${BANK_PIN}`].entries())
    await stack.chat(project, text, session.id, { headers: { 'idempotency-key': `turn-${turn}` } });
  const path = `${sessions}/${session.id}`;
  await eventually(
    async () => (await stack.call('GET', `${path}/escalation`)).body.data?.transfer?.status === 'queued',
    'the desk to take the transfer',
  );
  return { path, id: session.id, token };
}
