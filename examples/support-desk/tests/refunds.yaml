# yaml-language-server: $schema=../../../dist/schemas/tests.schema.json
# The tools answer with the samples in handback.yaml, unless a test says otherwise.
start:
  variables: { customer_id: C-1001 }

tests:
  - name: pays a small refund with no review
    steps:
      - customer: I want a refund
      - customer: A-100
        called:
          pay_refund: { order_id: A-100, amount: 35 }
        reply: { contains: I have refunded $35 for your headlamp. }

  - name: turns down an order that is too old
    steps:
      - customer: I want a refund
      - customer: A-300
        not_called: pay_refund
        reply: { contains: it is more than 30 days old }

  - name: turns down an order that is not on the account
    steps:
      - customer: I want a refund
      - customer: A-999
        not_called: pay_refund
        reply: { contains: I cannot find it on your account }

  - name: pays a large refund once it is approved
    steps:
      - customer: I want a refund
      - customer: A-200
        not_called: pay_refund
        reply: { contains: A refund of $480 needs a colleague's approval. }
        status: escalated
      - after: 1h
        reviewer: { decides: approved }
        called:
          pay_refund: { order_id: A-200, amount: 480 }
        reply: I have refunded $480 for your tent. Your reference is RF-7001.
        agent: Front_Desk

  - name: pays nothing when the refund is rejected
    steps:
      - customer: I want a refund
      - customer: A-200
      - reviewer: { decides: rejected }
        not_called: pay_refund
        reply: 'I am sorry: the refund for your tent was not approved.'

  - name: pays nothing on a decision that it does not know
    steps:
      - customer: I want a refund
      - customer: A-200
      - reviewer: { decides: maybe }
        not_called: pay_refund
        reply: { contains: was not approved }

  - name: pays nothing when nobody answers, and asks again when the customer does
    steps:
      - customer: I want a refund
      - customer: A-200
      - wait: 4h
        reply: []
        status: escalated
      - wait: 4h
        not_called: pay_refund
        reply:
          - Sorry, nobody has been able to review your refund in time.
          - contains: neither approved nor turned down
      - reviewer: { decides: approved }
        refused: ESCALATION_NOT_RESOLVABLE
      - customer: refund please
      - customer: A-200
        reply: { contains: needs a colleague's approval }

  - name: pays nothing when the order system hangs
    steps:
      - customer: I want a refund
      - customer: A-100
        tools:
          find_order: hangs
        not_called: pay_refund
        reply: { contains: I cannot check that order just now. }
        trace:
          - delegate_complete: { success: false, error: Delegate timeout }

  - name: claims no refund when the payment fails
    steps:
      - customer: I want a refund
      - customer: A-100
        tools:
          pay_refund: { fails: The card has expired. }
        reply: { matches: '\S', lacks: I have refunded }
