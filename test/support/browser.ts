import { existsSync } from 'node:fs';
import type { Browser } from 'playwright-core';
import { MissingProgram, programPath } from './private-servers';

export const NO_CHROMIUM =
  'Chromium is not installed. Run "apt-get install chromium", or set HANDBACK_TEST_CHROMIUM to it or to Chrome.';

export function chromiumPath(): string | undefined {
  try {
    return process.env['HANDBACK_TEST_CHROMIUM'] || programPath('chromium');
  } catch (error) {
    if (error instanceof MissingProgram) return undefined;
    throw error;
  }
}

/** Without Chromium the suite is skipped, and says so. In CI it fails. */
export function describeInBrowser(title: string, suite: (browser: () => Browser) => void): void {
  const [executablePath, { CI }] = [chromiumPath(), process.env];
  if (!executablePath && (!CI || CI === 'false')) {
    process.stderr.write(`\nThe browser tests of ${title} were SKIPPED: ${NO_CHROMIUM}\n\n`);
    return it.todo(`${title}, which needs Chromium`);
  }
  // A browser is slow on a busy machine.
  jest.setTimeout(180_000);
  describe(title, () => {
    let browser: Browser;
    beforeAll(async () => {
      if (!executablePath) throw new Error(`The browser tests must run in CI. ${NO_CHROMIUM}`);
      if (!existsSync('dist/console/index.html'))
        throw new Error('The console is not built. Run "npm run build".');
      browser = await (await import('playwright-core')).chromium.launch({ executablePath });
    });
    afterAll(() => browser?.close());
    suite(() => browser);
  });
}
