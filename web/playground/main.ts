import { plural } from '../../src/replay/wording.ts';
import { byId, element } from '../dom.ts';
import { showAlert, watchDismissals } from './alerts.ts';
import { expectSettings, showPrices, showScale, showSettings, watchControls } from './controls.ts';
import { ignoreStrayClicks } from './double-clicks.ts';
import type { Loaded, Settings } from './protocol.ts';
import { racePanel } from './race-panel.ts';
import { reader } from './reader.ts';
import { remote } from './remote.ts';
import { showReplay } from './replay-figures.ts';
import { showResult } from './request-figures.ts';
import { SAMPLE, watchSources } from './sources.ts';
import {
  deleteOldFiles,
  fileOf,
  isVisitTo,
  keepFile,
  newVisit,
  savedSettings,
  saveSettings,
  type Visit,
} from './visits.ts';

const choice = byId<HTMLSelectElement>('choice');
/** The conversation on show. It is absent while another is being opened. */
let visit: Visit | undefined;
let settings: Settings;
/** What the user has set while a conversation is being opened. */
let heldBack: Partial<Settings> = {};
/** What has changed since the page was last drawn. */
let changed: 'nothing' | 'pins' | 'more' = 'nothing';
let refreshing: Promise<void> | undefined;

const showError = (error: unknown): void => showAlert('error', (error as Error).message);

const conversation = reader((message) => {
  // The rows on show belong to the conversation that is being replaced.
  if (!visit) return;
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
  if (!visit) {
    heldBack = { ...heldBack, ...some };
    return;
  }
  if (Object.keys(some).join() === 'budget' && some.budget === settings.budget) return;
  settings = { ...settings, ...some };
  saveSettings(visit, settings);
  changed = Object.keys(some).join() === 'pins' && changed !== 'more' ? 'pins' : 'more';
  refreshing ??= refresh();
}

/** Shows the conversation that the worker has opened. Unless it has settings of its own, it starts from `inherited`. */
async function present(next: Visit, loaded: Loaded, inherited?: Partial<Settings>): Promise<void> {
  const fresh = { ...inherited, pins: [] };
  const own = savedSettings(next) ?? { ...fresh, budget: await remote('firstBudget', fresh) };
  settings = { ...own, ...heldBack };
  heldBack = {};
  visit = next;
  byId('name').textContent = next.name;
  byId('about').textContent = loaded.about;
  showAlert('error');
  showAlert('replaced');
  showSettings(settings, loaded.model);
  clearRace();
  conversation.reset(loaded.messages);
  change({});
}

/** Has the worker read a file, and lists its conversations. */
async function load(file: Blob | undefined, chosen: number): Promise<Loaded> {
  const { choices, ...loaded } = await remote('open', file, chosen);
  choice.replaceChildren();
  for (const label of choices) choice.add(new Option(label));
  Object.assign(choice, { hidden: choices.length < 2, selectedIndex: chosen });
  return loaded;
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
    expectSettings();
    try {
      await refreshing;
      await work(previous);
      return true;
    } catch (error) {
      showAlert(alertId, `${name}: ${(error as Error).message}`);
      return false;
    } finally {
      if (!visit && previous) resume(previous);
      await refreshing;
      byId('main').ariaBusy = 'false';
    }
  });
  opening = done;
  return done;
}

/** Goes on with a conversation that was not replaced after all. */
function resume(previous: Visit): void {
  const some = heldBack;
  heldBack = {};
  visit = previous;
  if (Object.keys(some).length > 0) change(some);
}

/** Shows a file under a new entry of the history, so that Back undoes it. */
const openNew = (name: string, file: Blob | undefined, alertId: string): Promise<boolean> =>
  switchConversation(name, alertId, async (previous) => {
    // Opening what is on show, as a double click does, would leave Undo nothing to go back to but a copy.
    if (previous && (await isVisitTo(previous, name, file))) return showAlert('error');
    const loaded = await load(file, 0);
    const next = newVisit({ name, choice: 0, file: file && (await keepFile(file)) });
    const pins = previous ? settings.pins.length : 0;
    history[previous ? 'pushState' : 'replaceState'](next, '');
    await present(next, loaded);
    if (previous)
      showAlert('replaced', `This replaced “${previous.name}”${pins ? ` and its ${plural(pins, 'pin')}` : ''}.`);
  });

const reopen = (past: Visit): Promise<boolean> =>
  switchConversation(past.name, 'error', async () => present(past, await load(await fileOf(past), past.choice)));

// Each conversation of a file keeps settings of its own, and starts with the model and prices of the one before.
choice.addEventListener('change', () =>
  switchConversation(choice.value, 'error', async (previous) => {
    if (!previous || previous.choice === choice.selectedIndex) return;
    const next = { ...previous, choice: choice.selectedIndex };
    const loaded = await remote('choose', next.choice);
    history.pushState(next, '');
    await present(next, loaded, { model: settings.model, modelInfo: settings.modelInfo });
  }),
);
addEventListener('popstate', ({ state }) => state && reopen(state));
byId('undo').addEventListener('click', () => {
  // Hidden at once, or a double click would go back twice.
  showAlert('replaced');
  history.back();
});
byId('download').addEventListener('click', () =>
  opening
    .then(() => remote('download', settings))
    .then((blob) => {
      const link = Object.assign(element('a'), { href: URL.createObjectURL(blob), download: 'compacted.json' });
      link.click();
      URL.revokeObjectURL(link.href);
    }, showError),
);

ignoreStrayClicks();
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
