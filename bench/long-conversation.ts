import { median, repeat, rounded } from './figures';
import { converse, type Exchange, type Say } from './load';
import type { Scenario } from './scenario';
import { inBothModes } from './served';

const CONVERSATIONS = 30;
const TIMED_TURNS = 10;

const LIBRARY = `
SUPERVISOR: Issue_Desk
GOAL: "Pass each question on, for as long as the reader has any"
INTENTS:
  renew: "Renew the loan of a book."
HANDOFF:
  - TO: Renewals
    WHEN: intent.category == "renew"
    EXPECT_RETURN: true
    ON_RETURN:
      action: continue

AGENT: Renewals
GOAL: "Renew one loan"
GATHER:
  barcode:
    prompt: "What is the barcode?"
COMPLETE:
  - WHEN: barcode IS SET
    RESPOND: "{{barcode}} is renewed."
`;

/** Every second turn is a handoff, and the others are returns. */
const renewals = (turns: number): Exchange[] =>
  Array.from({ length: turns }, (_, n) =>
    n % 2
      ? { text: `B-${n}`, replies: [`B-${n} is renewed.`] }
      : { text: 'Please renew my loan', replies: ['What is the barcode?'] },
  );

export const longConversation: Scenario = {
  name: 'long-conversation',
  about: `The median of the ${TIMED_TURNS} turns after turn 10 and after turn 1,000, in ${CONVERSATIONS} conversations each`,
  run: (bench) =>
    inBothModes(bench, { library: { 'agents/library.agent.abl': LIBRARY } }, async ({ api }) => {
      const heldFor = (turns: number): Promise<Say[]> =>
        repeat(CONVERSATIONS, CONVERSATIONS, async () => {
          const say = api.customer('library');
          return converse(say, renewals(turns)).then(() => say);
        });
      const [old, young] = [await heldFor(1000), await heldFor(10)];
      const [late, early]: [number[], number[]] = [[], []];
      for (const [n, say] of old.entries()) {
        await converse(say, renewals(TIMED_TURNS), late);
        await converse(young[n] as Say, renewals(TIMED_TURNS), early);
      }
      const ratio = rounded(median(late) / median(early));
      return [{ 'turn 10, ms': rounded(median(early)), 'turn 1,000, ms': rounded(median(late)), ratio }];
    }),
};
