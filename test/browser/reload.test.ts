// What a stored conversation does when its page goes away in the middle of a call.
import { build } from 'esbuild';
import { beforeAll, expect, it } from 'vitest';
import { useBrowser } from './browser.ts';
import { serveScripts } from './static-site.ts';

const ENTRY = `
  import { indexedDbStore, openConversation } from '../../src/conversation/lite.ts';
  import { chatTurns } from '../conversation/histories.ts';
  // No lease lapses within a test.
  globalThis.chat = openConversation({ store: indexedDbStore('chat'), budget: 2000, leaseMs: 3_600_000 });
  globalThis.chatTurns = chatTurns;`;

const open = useBrowser();
let script: string;

beforeAll(async () => {
  const stdin = { contents: ENTRY, resolveDir: import.meta.dirname };
  script = (await build({ stdin, bundle: true, format: 'esm', write: false })).outputFiles[0].text;
});

it('a tab that waits for a compaction takes over as soon as its owner reloads', async () => {
  const owner = await open(await serveScripts({ '/main.js': script }));
  await owner.evaluate(`chat.append(chatTurns(40)).then(() => new Promise((started) => {
    chat.turn(() => chat.prepare({ summariser: () => new Promise(() => started()) }));
  }))`);
  const other = await owner.context().newPage();
  await other.goto(owner.url());
  expect(await other.evaluate('chat.status()')).toMatchObject({ compaction: { abandoned: false } });

  const waiting = other.evaluate('chat.prepare()');
  await owner.reload();
  expect(await waiting).toMatchObject({ fits: true, compactions: ['summary'] });
  expect(await owner.evaluate('chat.status()')).not.toHaveProperty('turn');
});

it('a delete that a reload interrupts is finished by the next page, and takes no new conversation', async () => {
  const page = await open(await serveScripts({ '/main.js': script }));
  await page.evaluate('chat.append(chatTurns(3))');
  // This transaction never ends, so the delete cannot have begun when the page goes.
  await page.evaluate(`new Promise((deleting) => {
    indexedDB.open('contextfold').onsuccess = ({ target }) => {
      const table = target.result.transaction('state', 'readwrite').objectStore('state');
      const keepBusy = () => { table.count().onsuccess = keepBusy; };
      keepBusy();
      chat.append(chatTurns(1));
      chat.delete();
      deleting();
    };
  })`);
  const noted = await page.evaluate('Object.entries(localStorage)');
  await page.reload();
  expect(await page.evaluate('chat.history()')).toEqual([]);
  expect(await page.evaluate('localStorage.length')).toBe(0);

  // Another tab may learn late that the delete is finished.
  await page.evaluate('chat.append(chatTurns(1))');
  await page.evaluate(([[key, value]]) => localStorage.setItem(key, value), noted);
  expect(await page.evaluate('chat.history()')).toHaveLength(2);
});
