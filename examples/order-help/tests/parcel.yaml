# yaml-language-server: $schema=../../../dist/schemas/tests.schema.json
tests:
  - name: answers the first question once the customer has signed in
    steps:
      - customer: Where is my parcel?
        reply: What is your account number?
        agent: Sign_In
      - customer: K-20
        reply:
          - Thank you, I have found account K-20.
          - What is the parcel's tracking code?
        trace:
          - thread_return: { from: Sign_In, to: Front_Desk }
          - resume_intent
        values: { account: K-20 }
      - customer: ZX81
        reply: Parcel ZX81 on account K-20 is out for delivery.
        status: completed

  - name: does not ask a customer who is already known
    start:
      variables: { account: K-20 }
    steps:
      - customer: Where is my parcel?
        reply: What is the parcel's tracking code?
