import { plural } from '../../src/replay/wording.ts';
import { byId, element } from '../dom.ts';
import { showAlert, watchDismissals } from './alerts.ts';
import { showPrices, showScale, showSettings, watchControls } from './controls.ts';
import { showReplay, showResult } from './figures.ts';
import type { Loaded, Settings } from './protocol.ts';
import { racePanel } from './race-panel.ts';
import { reader } from './reader.ts';
import { remote } from './remote.ts';
import { SAMPLE, watchSources } from './sources.ts';
import { deleteOldFiles, fileOf, keepFile, newVisit, savedSettings, saveSettings, type Visit } from './visits.ts';

const choice = byId<HTMLSelectElement>('choice');
/** The conversation on show. It is absent while another is being opened. */
let visit: Visit | undefined;
let settings: Settings;
/** What has changed since the page was last drawn. */
let changed: 'nothing' | 'pins' | 'more' = 'nothing';
let refreshing: Promise<void> | undefined;

const showError = (error: unknown): void => showAlert('error', (error as Error).message);

const conversation = reader((message) => {
  const pins = new Set(settings.pins);
  if (!pins.delete(message)) pins.add(message);
  change({ pins: [...pins].sort((a, b) => a - b) });
});

const clearRace = racePanel(async (racer) => {
  const [raced, asked] = [visit, settings];
  if (!raced) throw new Error('The conversation is still being opened.');
  await racer.call('open', await fileOf(raced), raced.choice);
  return racer.call('race', asked);
});

/** Brings the page up to date. Changes made while the worker is busy collapse into one, so a drag never queues up. */
async function refresh(): Promise<void> {
  byId('charts').ariaBusy = 'true';
  while (changed !== 'nothing') {
    const [asked, holdRows] = [settings, changed === 'pins'];
    changed = 'nothing';
    try {
      const result = await remote('compact', asked);
      showResult(result);
      showScale(result.report, settings.budget);
      conversation.show(result.outcomes, asked.pins, holdRows);
      if (changed !== 'nothing') continue;
      const replay = await remote('replay', asked);
      showReplay(replay);
      showPrices(replay.model, replay.caching.lifetime);
    } catch (error) {
      showError(error);
    }
  }
  byId('charts').ariaBusy = 'false';
  refreshing = undefined;
}

function change(some: Partial<Settings>): void {
  if (!visit || some.budget === settings.budget) return;
  settings = { ...settings, ...some };
  saveSettings(visit, settings);
  changed = Object.keys(some).join() === 'pins' && changed !== 'more' ? 'pins' : 'more';
  refreshing ??= refresh();
}

async function present(next: Visit, loaded: Loaded): Promise<void> {
  settings = savedSettings(next) ?? { budget: await remote('firstBudget'), pins: [] };
  visit = next;
  byId('name').textContent = next.name;
  byId('about').textContent = loaded.about;
  choice.replaceChildren(...Array.from({ length: loaded.choices }, (_, i) => new Option(`Conversation ${i + 1}`)));
  Object.assign(choice, { hidden: loaded.choices < 2, selectedIndex: next.choice });
  showAlert('error');
  showAlert('replaced');
  showSettings(settings, loaded.model);
  clearRace();
  conversation.reset(loaded.messages);
  change({});
  await refreshing;
}

let opening: Promise<unknown> = Promise.resolve();

/**
 * Changes the conversation, one change at a time, and resolves to whether that worked. If not, the page stays as it
 * was, and the cause is in the alert that `alertId` names.
 */
function switchConversation(
  name: string,
  alertId: string,
  work: (previous?: Visit) => Promise<void>,
): Promise<boolean> {
  const done = opening.then(async () => {
    const previous = visit;
    byId('main').ariaBusy = 'true';
    visit = undefined;
    try {
      await refreshing;
      await work(previous);
      return true;
    } catch (error) {
      visit ??= previous;
      showAlert(alertId, `${name}: ${(error as Error).message}`);
      return false;
    } finally {
      byId('main').ariaBusy = 'false';
    }
  });
  opening = done;
  return done;
}

/** Shows a conversation under a new entry of the history, so that Back undoes it. */
async function advance(source: Omit<Visit, 'id'>, loaded: Loaded, previous?: Visit): Promise<void> {
  const pins = previous ? settings.pins.length : 0;
  const next = newVisit(source);
  history[previous ? 'pushState' : 'replaceState'](next, '');
  await present(next, loaded);
  if (previous)
    showAlert('replaced', `This replaced “${previous.name}”${pins ? ` and its ${plural(pins, 'pin')}` : ''}.`);
}

const openNew = (name: string, file: Blob | undefined, alertId: string): Promise<boolean> =>
  switchConversation(name, alertId, async (previous) => {
    const loaded = await remote('open', file, 0);
    await advance({ name, choice: 0, file: file && (await keepFile(file)) }, loaded, previous);
  });

const reopen = (past: Visit): Promise<boolean> =>
  switchConversation(past.name, 'error', async () =>
    present(past, await remote('open', await fileOf(past), past.choice)),
  );

choice.addEventListener('change', () => {
  if (!visit) return;
  const source = { ...visit, choice: choice.selectedIndex };
  void switchConversation(source.name, 'error', async (previous) =>
    advance(source, await remote('open', await fileOf(source), source.choice), previous),
  );
});
addEventListener('popstate', ({ state }) => state && reopen(state));
byId('undo').addEventListener('click', () => {
  // Hidden at once, or a double click would go back twice.
  showAlert('replaced');
  history.back();
});
byId('download').addEventListener('click', () =>
  remote('download', settings).then((blob) => {
    const link = Object.assign(element('a'), { href: URL.createObjectURL(blob), download: 'compacted.json' });
    link.click();
    URL.revokeObjectURL(link.href);
  }, showError),
);

watchDismissals();
watchControls(change);
watchSources(openNew);
// Where the browser allows no storage, there is nothing to delete.
deleteOldFiles().catch(() => {});

const last: Visit | null = history.state;
if (!last || !(await reopen(last))) {
  await openNew(SAMPLE, undefined, 'error');
  if (last) showAlert('error', `“${last.name}” is no longer kept in this browser. Open it again to go on with it.`);
}
