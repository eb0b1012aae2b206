/** An agent that waits for a reviewer when a customer writes "refund", or "fraud" for a critical task. */
export const REVIEWED = `
AGENT: Refunds
GOAL: "Have a reviewer decide on refunds"

ESCALATE:
  triggers:
    - WHEN: input == "refund"
      REASON: "A refund needs approval"
    - WHEN: input == "fraud"
      REASON: "=SUM(1,2) looks like fraud"
      PRIORITY: critical
  on_human_complete:
    - IF always: CONTINUE
`;
