import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { given, sourcesIn } from '@handback/testing';

// Projects written for other runtimes, which are not part of this repository.
const corpus = process.env.HANDBACK_CORPUS ?? '';
const describeCorpus = corpus ? describe : describe.skip;

const RESULTS = {
  check_refund_policy: { eligible: true, reason: 'in time' },
  get_claim_status: { success: true, status: 'approved' },
  check_inventory: { available: true, quantity: 5 },
  place_order: { order_id: 'O-1', total: 20 },
};
const LEAVES = { type: 'desk', direct: true, event: { type: 'finished' } };
const REFUND = ['Can I get a refund?', 'A-77'];
const DISPUTE = ['I dispute a charge', '750'];
const CHECKED = { refund_eligible: true, refund_reason: 'in time' };

/** What is said, the last turn's action, and either what its reply holds or the values that the agent ends with. */
const CONVERSATIONS = {
  'complete-from-flow-step': [['hi', 'A-77'], 'complete', /A-77/],
  'complete-held-by-constraint': [
    ['A refund, please', 'no', 'ok yes I agree', '40 dollars'],
    'complete',
    /\b40\b/,
  ],
  'complete-non-terminal': [['hi', 'A-77'], 'continue', { summary_shown: true }],
  'complete-payment': [['hi', '$120'], 'complete', /\b120\b/],
  'complete-silent-child-return': [
    ['hi', 'C-9', 'I need to change my address', '12 Elm Road'],
    'complete',
    /12 Elm Road/,
  ],
  'complete-store-and-default-message': [['hi', '2,500'], 'complete', /2500/],
  'core-delegate-refund-check': [REFUND, 'continue', CHECKED],
  'core-desk-post-agent-end': [['My card was stolen', 'F-12', LEAVES], 'complete', { fraud_case_id: 'F-12' }],
  'core-desk-post-agent-return': [
    [...REFUND, '1500', LEAVES, 'actually the refund amount is 900', 'yes'],
    'complete',
    /A-77/,
  ],
  'core-loan-desk-continue': [['Can I get a loan?', '85k'], 'handoff', { annual_income: 85000 }],
  'core-one-way-hand-back': [['I want to change my settings', 'notifications'], 'complete', /notifications/],
  'core-refill-map-postcode': [['I need a refill', 'SW1A 1AA'], 'complete', /SW1A 1AA/],
  'core-reviewer-decision': [['I have a claim', 'CL-5', 'Any news?'], 'waiting', { claim_id: 'CL-5' }],
  'core-verify-then-order': [['Where is my order?', 'C-123', 'A-77'], 'complete', /A-77/],
  'delegate-flow-step': [REFUND, 'complete', /in time/],
  'delegate-map-reply-text': [REFUND, 'complete', { delegate_result: { action: { type: 'complete' } } }],
  'delegate-model-selected': [['My order number is A-77'], 'continue', CHECKED],
  'delegate-on-start': [[{ type: 'open' }], 'complete', CHECKED],
  'escalate-billing-threshold': [DISPUTE, 'escalate', { dispute_amount: 750 }],
  'escalate-connector-action': [['The site is down', 'INC-4'], 'escalate', { incident_id: 'INC-4' }],
  'escalate-constraint-repeats': [['hi', 'no', 'no', 'no'], 'escalate', /our team/],
  'escalate-constraint-stop': [['hi', '2000'], 'escalate', { refund_amount: 2000 }],
  'escalate-context-metadata': [
    [...DISPUTE, LEAVES, 'hello'],
    'continue',
    { escalation: { outcome: 'returned' } },
  ],
  'escalate-custom-confirmation': [DISPUTE, 'escalate', /specialist/],
  'escalate-flow-attempts-exhausted': [['hi', 'pizza', 'shoes', 'cats'], 'escalate', /our team/],
  'escalate-flow-fraud-review': [['hi', 'F-12', 'yes'], 'escalate', { fraud_confirmed: true }],
  'escalate-flow-on-input': [['hi', 'agent please'], 'escalate', /our team/],
  'escalate-from-supervisor': [['I want to talk to a person', 'Get me a human'], 'escalate', /our team/],
  'escalate-model-decides': [['I want to talk to a person', 'Get me a human'], 'escalate', /our team/],
  'escalate-model-with-context': [
    ['My policy number is P-8', 'I want to speak with a person'],
    'escalate',
    { policy_id: 'P-8' },
  ],
  'escalate-recheck-after-tools': [['hi', '2'], 'escalate', { failed_lookups: 2 }],
  'escalate-routing-list-channel': [DISPUTE, 'escalate', { dispute_amount: 750 }],
  'escalate-routing-list-voice-priority': [['hi', '12,000'], 'escalate', { claim_amount: 12000 }],
  'escalate-smartassist-user-info': [['hi', 'CL-5'], 'complete', /CL-5/],
  'lang-claim-intake': [
    ['hi', '12345', 'AB123456', 'yesterday', 'water damage'],
    'complete',
    /AB123456.*water_damage.*2030-01-06/,
  ],
  'lang-claim-status': [['hi', 'CL-5'], 'complete', { claim_result: { status: 'approved' } }],
  'lang-claim-triage': [
    ['hi', 'P-8', 'My house is flooded', 'It is bad', 'please'],
    'complete',
    { urgency: 'unclear' },
  ],
  'lang-front-desk-intents': [['I got a double charge'], 'complete', /^Billing/],
  'lang-identity-check-hook': [['hi'], 'continue', /help you with/],
  'lang-refund-constraints': [[...REFUND, '$40', 'yes'], 'continue', { amount: 40, refund_confirmed: true }],
  'lang-seat-booking': [['hi', '12', 'four'], 'complete', { party_size: 4 }],
  'lang-simple-order': [['hi', 'P-1', '9', '2', 'Confirm'], 'continue', /O-1/],
  'lang-support-intake': [['I need help', 'billing', 'ACC-3'], 'complete', /ACC-3.*billing/],
  'lang-transfer-intake': [['hi', 'savings', '$250', 'tomorrow'], 'complete', /250.*savings.*2030-01-08/],
  'returnable-income-gate': [['Can I get a loan?', '85000'], 'handoff', { annual_income: 85000 }],
  'terminal-card-disputes': [['I dispute a charge on my card', 'CH-9'], 'complete', /CH-9/],
};

describeCorpus('the projects in HANDBACK_CORPUS, with tools sampled and no model', () => {
  it('each have a conversation here', () =>
    expect(readdirSync(corpus).sort()).toEqual(Object.keys(CONVERSATIONS).sort()));

  it.each(Object.entries(CONVERSATIONS))(
    '%s checks without errors, and runs',
    async (name, [inputs, action, expected]) => {
      const samples = Object.entries(RESULTS).map(([tool, result]) => [tool, [{ result }]]);
      const sources = {
        ...sourcesIn(join(corpus, name)),
        'handback.yaml': JSON.stringify({ sample_results: Object.fromEntries(samples) }),
      };
      const chat = await given(sources, { opening: { metadata: { order_id: 'A-77' } } });
      for (const input of inputs)
        await chat.send(typeof input === 'string' ? { type: 'message', text: input } : input);
      const replies = chat.last.said.filter(({ role }) => role !== 'user').map(({ content }) => content);
      expect(chat.last.action).toBe(action);
      if (expected instanceof RegExp) expect(replies.join(' ')).toMatch(expected);
      else expect(chat.last.state.values).toMatchObject(expected);
    },
  );
});
