/** What `handback init` writes, by path. */
export const STARTER: Record<string, string> = {
  '.gitignore': '.handback/\n',

  'handback.yaml': `# yaml-language-server: $schema=schemas/settings.schema.json
entry: Reception

# This stands in for a back end. Give the tool an endpoint, and delete its sample.
sample_results:
  find_booking:
    result: { day: Friday }
`,

  'agents/reception.agent.abl': `SUPERVISOR: Reception
GOAL: "Learn which booking the customer holds, then pass on what they asked"

INTENTS:
  booking: "The customer asks when their booking or appointment is."

MEMORY:
  session:
    - reference
      TYPE: string

HANDOFF:
  # Identify hands back with the reference, and the customer's question is routed again.
  - TO: Identify
    WHEN: reference IS NOT SET
    EXPECT_RETURN: true
    ON_RETURN:
      action: resume_intent
      map:
        booking_reference: reference

  - TO: Bookings
    WHEN: intent.category == "booking"
    PASS: [reference]
`,

  'agents/identify.agent.abl': `AGENT: Identify
GOAL: "Ask for the booking's reference"

GATHER:
  booking_reference:
    prompt: "What is your booking reference?"
    type: string

COMPLETE:
  - WHEN: booking_reference IS SET
    RESPOND: "Thank you."
`,

  'agents/bookings.agent.abl': `AGENT: Bookings
GOAL: "Say when a booking is"

TOOLS:
  find_booking(reference: string) -> {day: string}
    description: "Look up a booking."
    side_effects: false

FLOW:
  entry_point: look_up
  steps:
    - look_up

  look_up:
    REASONING: false
    CALL: find_booking
      WITH:
        reference: reference
      AS: booking
    ON_SUCCESS:
      RESPOND: "Booking {{reference}} is on {{booking.day}}."
      THEN: COMPLETE
    ON_FAIL:
      RESPOND: "I cannot reach the diary just now. Please try again later."
      THEN: COMPLETE
`,

  'tests/booking.yaml': `# yaml-language-server: $schema=../schemas/tests.schema.json
tests:
  - name: answers the first question once it has the reference
    steps:
      - customer: When is my booking?
        reply: What is your booking reference?
        agent: Identify
      - customer: B-17
        tools:
          find_booking: { returns: { day: Tuesday } }
        called:
          find_booking: { reference: B-17 }
        reply:
          - Thank you.
          - Booking B-17 is on Tuesday.
        status: completed

  - name: says so when the diary does not answer
    steps:
      - customer: When is my booking?
      - customer: B-17
        tools:
          find_booking: hangs
        reply: { contains: cannot reach the diary }
`,
};
