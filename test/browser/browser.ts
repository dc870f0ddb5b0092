import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { type BrowserContextOptions, chromium, firefox, type LaunchOptions } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

/** The tests run in Chromium, or in Firefox with `TEST_BROWSER=firefox`. */
export const isFirefox = process.env.TEST_BROWSER === 'firefox';

/** Firefox reports what it has blocked as if that were an uncaught error, even where the page handles the failure. */
const BLOCKED_REQUEST = /^(Content-Security-Policy|Cross-Origin Request Blocked):/;

const downloadsPath = join(tmpdir(), `contextfold-downloads-${crypto.randomUUID()}`);

function executable(variable: string, names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found =
    process.env[variable] ?? names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on PATH. Install it, or set ${variable} to its executable.`);
  return found;
}

export function launchChromium(options?: LaunchOptions) {
  const names = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome.exe'];
  return chromium.launch({
    ...options,
    executablePath: executable('CHROMIUM', names),
    args: ['--disable-gpu', '--disable-quic'],
  });
}

/**
 * This channel drives an ordinary Firefox over WebDriver BiDi. It is why playwright-core stays at 1.64: later versions
 * send `emulation.setMediaFeaturesOverride`, which Firefox ESR 153 does not know.
 */
function launchFirefox(options?: LaunchOptions) {
  const executablePath = executable('FIREFOX', ['firefox', 'firefox-esr', 'firefox.exe']);
  // Playwright waits for ever on a page that comes from the back-forward cache, and turns that off in Chromium too.
  const firefoxUserPrefs = { 'browser.sessionhistory.max_total_viewers': 0 };
  return firefox.launch({ ...options, channel: 'moz-firefox', executablePath, firefoxUserPrefs });
}

/** The line of text that `start` makes the browser save. Firefox sends no event for that, so the folder is watched. */
export async function savedLine(start: () => Promise<unknown>) {
  const before = new Set(readdirSync(downloadsPath));
  await start();
  const read = () => {
    const name = readdirSync(downloadsPath).find((each) => !before.has(each) && !/\.(part|crdownload)$/.test(each));
    return name ? readFileSync(join(downloadsPath, name), 'utf8') : '';
  };
  await expect.poll(read).toMatch(/\n$/);
  return read();
}

/** Gives a test file one browser, and returns what opens a page in a fresh profile. An uncaught error fails the test. */
export function useBrowser() {
  let browser: Awaited<ReturnType<typeof launchChromium>>;
  beforeAll(async () => {
    mkdirSync(downloadsPath);
    browser = await (isFirefox ? launchFirefox : launchChromium)({ downloadsPath });
  });
  afterAll(async () => {
    await browser?.close();
    rmSync(downloadsPath, { recursive: true, force: true });
  });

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
