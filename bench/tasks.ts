import type { SlaFigures, TaskList } from '@handback/contracts';
import type { Api } from './api';
import { check, median, repeat, rounded, timed } from './figures';
import type { Row, Scenario } from './scenario';
import { inBothModes } from './served';

const SIZES = [10_000, 100_000];
const TRIES = 40;
const P = '/api/projects/claims';

export const CLAIMS = {
  'agents/claims.agent.abl': `
AGENT: Claims
GOAL: "Have a reviewer decide on each claim"
GATHER:
  amount:
    prompt: "How much do you claim?"
    type: number
ESCALATE:
  triggers:
    - WHEN: amount > 900
      REASON: "A large claim"
      PRIORITY: high
    - WHEN: amount > 0
      REASON: "An ordinary claim"
  context_for_human: [amount]
  on_human_complete:
    - IF decision == "approved": CONTINUE
    - IF decision == "rejected": COMPLETE
COMPLETE:
  - WHEN: escalation.decision == "approved"
    RESPOND: "Your claim is approved."
`,
};

/** Leaves a session that waits for a reviewer, and gives its id. */
export async function pauseClaim(api: Api, n: number): Promise<string> {
  const { sessionId, action } = await api.chat('claims', `I claim an amount of $${(n % 1000) + 1}`);
  check(action.type, 'escalate');
  return sessionId;
}

/** Takes the same measurements at each number of open tasks, and gives a row of medians for each. */
export async function bySize(
  api: Api,
  tries: number,
  measurementsAt: (open: number) => Promise<Record<string, () => Promise<number>>>,
): Promise<Row[]> {
  const rows: Record<string, Row> = {};
  let open = 0;
  for (const size of SIZES) {
    await repeat(size - open, 64, (n) => pauseClaim(api, n));
    open = size;
    for (const [what, measure] of Object.entries(await measurementsAt(open)))
      (rows[what] ??= { what })[`${size} open`] = rounded(median(await repeat(tries, 1, measure)));
  }
  return Object.values(rows);
}

/** What a support team asks for. Each call checks its answer. */
async function callsOf(api: Api, open: number): Promise<Record<string, () => Promise<unknown>>> {
  const page = async (query: string): Promise<TaskList> => {
    const list = await api.call<TaskList>(`${P}/human-tasks?limit=50&${query}`);
    check(list.data.length, 50);
    return list;
  };
  let cursor = (await page('')).nextCursor;
  const sessions = (query: string) => async (): Promise<void> =>
    check((await api.call<{ sessions: unknown[] }>(`${P}/sessions?limit=50&${query}`)).sessions.length, 50);
  const figures = (period: string) => async (): Promise<void> =>
    check((await api.call<{ data: SlaFigures }>(`${P}/sla?period=${period}`)).data.open, open + TRIES);
  const spare = await repeat(TRIES, 8, (n) => pauseClaim(api, n));
  const resolution = { decision: 'approved', respondedBy: 'reviewer' };
  return {
    'inbox, first page': () => page('status=open'),
    'inbox, next pages': async () => (cursor = (await page(`cursor=${cursor}`)).nextCursor),
    'inbox, by priority': () => page('status=pending&priority=high'),
    'SLA figures, a day': figures('24h'),
    'SLA figures, 30 days': figures('30d'),
    'session list': sessions(''),
    'session list, by status': sessions('status=escalated'),
    resolve: () => api.call(`${P}/sessions/${spare.pop()}/escalation/resolve`, { resolution, apply: true }),
  };
}

export const tasks: Scenario = {
  name: 'tasks',
  about: `The median of ${TRIES} calls in ms, by the number of open tasks`,
  run: (bench) =>
    inBothModes(bench, { claims: CLAIMS }, ({ api }) =>
      bySize(api, TRIES, async (open) =>
        Object.fromEntries(
          Object.entries(await callsOf(api, open)).map(([call, make]) => [call, () => timed(make)]),
        ),
      ),
    ),
};
