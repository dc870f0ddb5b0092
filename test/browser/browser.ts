import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type BrowserContextOptions, chromium, firefox } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

/** The tests run in Chromium, or in Firefox with `TEST_BROWSER=firefox`. */
export const isFirefox = process.env.TEST_BROWSER === 'firefox';

/** Firefox reports what it has blocked as if that were an uncaught error, even where the page handles the failure. */
const BLOCKED_REQUEST = /^(Content-Security-Policy|Cross-Origin Request Blocked):/;

function executable(variable: string, names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found =
    process.env[variable] ?? names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on PATH. Install it, or set ${variable} to its executable.`);
  return found;
}

export function launchChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome.exe'];
  return chromium.launch({ executablePath: executable('CHROMIUM', names), args: ['--disable-gpu', '--disable-quic'] });
}

/**
 * This channel drives an ordinary Firefox over WebDriver BiDi. It is why playwright-core stays at 1.64: later versions
 * send `emulation.setMediaFeaturesOverride`, which Firefox ESR 153 does not know.
 */
function launchFirefox() {
  const executablePath = executable('FIREFOX', ['firefox', 'firefox-esr', 'firefox.exe']);
  return firefox.launch({ channel: 'moz-firefox', executablePath });
}

/** Gives a test file one browser, and returns what opens a page in a fresh profile. An uncaught error fails the test. */
export function useBrowser() {
  let browser: Awaited<ReturnType<typeof launchChromium>>;
  beforeAll(async () => {
    browser = await (isFirefox ? launchFirefox() : launchChromium());
  });
  afterAll(() => browser?.close());

  return async (url: string, options?: BrowserContextOptions) => {
    const context = await browser.newContext(options);
    const errors: string[] = [];
    context.on('weberror', (error) => errors.push(String(error.error())));
    onTestFinished(async () => {
      await context.close();
      expect(errors.filter((error) => !BLOCKED_REQUEST.test(error))).toEqual([]);
    });
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}
