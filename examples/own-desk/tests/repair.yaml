# yaml-language-server: $schema=../../../dist/schemas/tests.schema.json
tests:
  - name: brings in a mechanic, and ends when they leave
    steps:
      - customer: Hello
        reply: What is wrong with your bike?
      - customer: The chain slips
        status: escalated
        trace:
          - agent_transfer_initiated: { queue: repairs }
      - person: { name: Mechanic, says: Bring it in on Monday. }
      - customer: I will, thanks
        reply: []
      - person: disconnects
        status: completed

  - name: tells the customer when no mechanic picks up
    steps:
      - customer: Hello
      - customer: The chain slips
      - wait: 14m
        reply: []
      - wait: 1m
        reply: { matches: '\S' }
        trace:
          - agent_transfer_ended: { reason: pickup_timeout }
