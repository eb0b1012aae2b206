# yaml-language-server: $schema=../../../dist/schemas/tests.schema.json
tests:
  - name: signs the customer in, then answers what they first asked
    steps:
      - customer: Where is my order?
        reply: What email address is on your account?
      - customer: kim@example.com
        reply: What is your support PIN?
      - customer: '1357'
        reply: [That PIN does not match., What is your support PIN?]
        agent: Sign_In
      - customer: '2468'
        reply:
          - Thank you, you are signed in.
          - Which order is it? The number looks like A-400.
        values: { customer_id: C-1001, pin: null }
      - customer: A-400
        reply: Your rucksack is out for delivery.
        agent: Front_Desk

  - name: ends the conversation at the third wrong PIN, though the customer starts over in between
    steps:
      - customer: I want a refund
      - customer: kim@example.com
      - customer: '1111'
      - customer: '2222'
        reply: [That PIN does not match., What is your support PIN?]
      - customer: Never mind
        agent: Front_Desk
      - customer: Where is my order?
        reply: What is your support PIN?
      - customer: '3333'
        reply:
          - That PIN does not match either.
          - To keep the account safe, I have to end this conversation here.
        status: completed

  - name: brings in the security desk, and serves the next request afterwards
    steps:
      - customer: My account was hacked
      - customer: kim@example.com
        trace:
          - escalation: { priority: critical }
          - agent_transfer_initiated: { queue: security }
      - person: { name: Security, says: I have locked the account. }
      - person: disconnects
      - customer: Where is my order?
        reply:
          - Our security team will email kim@example.com about anything further.
          - What email address is on your account?

  - name: gives advice when the security desk does not pick up
    steps:
      - customer: My account was hacked
      - customer: kim@example.com
      - wait: 10m
        trace:
          - agent_transfer_ended: { reason: pickup_timeout }
        reply: { contains: Please change your password now }
