import type { SearchReply } from '@handback/contracts';
import type { Browser } from 'playwright-core';
import { chromiumPath, NO_CHROMIUM } from '../test/support/browser';
import { ADMIN_KEY } from '../test/support/stack';
import type { Api } from './api';
import { check, repeat, timed } from './figures';
import type { Scenario } from './scenario';
import { inBothModes } from './served';
import { bySize, CLAIMS, pauseClaim } from './tasks';

const TRIES = 7;
const FULL_PAGE = 50;
const GIVE_UP_MS = 30_000;

const PROJECT = { ...CLAIMS, 'handback.yaml': 'escalation: { on_request: true }' };

/** From asking a browser with nothing cached for the address, to the first frame with `count` of `selector`. */
async function untilShown(
  browser: Browser,
  address: string,
  selector: string,
  count: number,
): Promise<number> {
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 } });
  try {
    await page.addInitScript(`sessionStorage.setItem('handback.key', ${JSON.stringify(ADMIN_KEY)})`);
    await page.goto(address, { waitUntil: 'commit' });
    // Timed in the page, because Playwright's own waits look only now and then.
    return await page.evaluate<number>(`new Promise(function look(shown, failed) {
      if (document.querySelectorAll(${JSON.stringify(selector)}).length >= ${count}) shown(performance.now());
      else if (performance.now() > ${GIVE_UP_MS}) failed(new Error(location.hash + ' did not show its data.'));
      else requestAnimationFrame(() => look(shown, failed));
    })`);
  } finally {
    await page.close();
  }
}

async function measurementsOf(browser: Browser, api: Api): Promise<Record<string, () => Promise<number>>> {
  await repeat(FULL_PAGE, 8, async () =>
    check((await api.chat('claims', 'I want to talk to a person')).action.type, 'escalate'),
  );
  const sessionId = await pauseClaim(api, 0);
  const page =
    (path: string, selector: string, count = 1) =>
    (): Promise<number> =>
      untilShown(browser, `${api.url}/#/claims/${path}`, selector, count);
  const search = (q: string, found: number) => (): Promise<number> =>
    timed(async () => {
      const query = new URLSearchParams({ q, limit: String(FULL_PAGE) });
      check((await api.call<SearchReply>(`/api/projects/claims/search?${query}`)).sessions.length, found);
    });
  return {
    playground: page('playground', '.inspector svg text'),
    sessions: page('sessions', 'a.row', FULL_PAGE),
    'a session': page(`sessions/${sessionId}`, '.message', 2),
    inbox: page('inbox', 'a.row', FULL_PAGE),
    'a task': page(`inbox/${sessionId}.1`, '.message', 2),
    'live desk': page('desk', 'a.row', FULL_PAGE),
    'SLA, a day': page('sla', 'tbody tr'),
    'SLA, 30 days': page('sla?period=30d', 'tbody tr'),
    'search route, an id': search(sessionId, 1),
    'search route, common words': search('I claim', FULL_PAGE),
    'search route, no match in 200': search('zeppelin', 0),
  };
}

export const consolePages: Scenario = {
  name: 'console-pages',
  about: `The median of ${TRIES} tries in ms until Chromium shows a page's data, by the number of open tasks`,
  async run(bench) {
    const executablePath = chromiumPath();
    if (!executablePath) return [{ 'not measured': NO_CHROMIUM }];
    const browser = await (await import('playwright-core')).chromium.launch({ executablePath });
    return inBothModes(bench, { claims: PROJECT }, ({ api }) =>
      bySize(api, TRIES, () => measurementsOf(browser, api)),
    ).finally(() => browser.close());
  },
};
