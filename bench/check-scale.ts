import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Sources } from '@handback/language';
import { writeFiles } from '../test/support/host';
import { handback } from '../test/support/stack';
import { check, median, repeat, rounded, timed } from './figures';
import type { Row, Scenario } from './scenario';

const SIZES = [4, 1000, 10_000];
const TRIES = 3;
const AGENTS_PER_TEAM = 4;

/** A supervisor with a gate, its returnable child, a flow with a reviewer, and that flow's delegate. */
const team = (n: number, next?: number): Sources => ({
  [`agents/desk-${n}.agent.abl`]: `SUPERVISOR: Desk_${n}
GOAL: "Sign the customer in, then route"
INTENTS:
  refund: "The customer wants money back."
  other: "Anything else."
MEMORY:
  session:
    - account
      TYPE: string
  persistent:
    - PATH: user.visits_${n}
HANDOFF:
  - TO: Sign_In_${n}
    WHEN: account IS NOT SET
    EXPECT_RETURN: true
    ON_RETURN:
      action: resume_intent
      map:
        number: account
  - TO: Refunds_${n}
    WHEN: intent.category == "refund"
    PASS: [account]
${next === undefined ? '' : `  - TO: Desk_${next}\n    WHEN: intent.category == "other"\n`}`,
  [`agents/sign-in-${n}.agent.abl`]: `AGENT: Sign_In_${n}
GOAL: "Find the account"
GATHER:
  number:
    prompt: "What is your account number?"
    type: string
  pin:
    prompt: "And your PIN?"
    sensitive: true
COMPLETE:
  - WHEN: number IS SET AND pin IS SET
    RESPOND: "Thank you, I have found account {{number}}."
`,
  [`agents/refunds-${n}.agent.abl`]: `AGENT: Refunds_${n}
GOAL: "Refund an order"
DELEGATE:
  - TO: Policy_${n}
    WHEN: account IS SET
    INPUT:
      account: account
    RETURNS:
      limit: amount
    TIMEOUT: 10s
    ON_FAILURE: CONTINUE
ESCALATE:
  triggers:
    - WHEN: amount > 100
      REASON: "A large refund needs approval"
  context_for_human: [account, amount]
  on_human_complete:
    - IF decision == "approved": CONTINUE
    - IF always: COMPLETE
FLOW:
  pay:
    REASONING: false
    RESPOND: "I have refunded {{amount}}."
    THEN: COMPLETE
`,
  [`agents/policy-${n}.agent.abl`]: `AGENT: Policy_${n}
GOAL: "Work out the limit"
FLOW:
  assess:
    REASONING: false
    ON_RESULT:
      - IF: account startsWith "GOLD"
        SET: limit = 500
        THEN: COMPLETE
      - ELSE:
        SET: limit = 50
        THEN: COMPLETE
`,
});

async function measure(agents: number): Promise<Row> {
  const dir = mkdtempSync(join(tmpdir(), 'handback-check-'));
  try {
    const teams = agents / AGENTS_PER_TEAM;
    for (let n = 0; n < teams; n++) writeFiles(dir, team(n, n + 1 < teams ? n + 1 : undefined));
    writeFiles(dir, { 'handback.yaml': 'entry: Desk_0\n' });
    const once = async (): Promise<void> =>
      check((await handback(['check', dir, '--strict'])).stdout, '0 errors, 0 warnings\n');
    return { agents, ms: rounded(median(await repeat(TRIES, 1, () => timed(once)))) };
  } finally {
    rmSync(dir, { recursive: true });
  }
}

export const checkScale: Scenario = {
  name: 'check-scale',
  about: `The whole of "check --strict" on a generated project, one file an agent; the median of ${TRIES}`,
  run: () => repeat(SIZES.length, 1, (at) => measure(SIZES[at] as number)),
};
