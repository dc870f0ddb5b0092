import { byId, element } from '../dom.ts';
import { messageList } from './message-list.ts';
import { showAlert, showRace, showReplay, showResult } from './panels.ts';
import type { Loaded, Settings } from './protocol.ts';
import { remote } from './remote.ts';
import { watchSources } from './sources.ts';

const budget = byId<HTMLInputElement>('budget');
const slider = byId<HTMLInputElement>('slider');
const readPrice = byId<HTMLInputElement>('read-price');
const writePrice = byId<HTMLInputElement>('write-price');
const choice = byId<HTMLSelectElement>('choice');
const pins = new Set<number>();
const list = messageList((message) => {
  if (!pins.delete(message)) pins.add(message);
  void refresh();
});
/** The last valid values, which stand while a field is half typed. */
let chosenBudget = 1;
let prices = { read: 0.1, write: 1.25 };
let conversation: Loaded | undefined;
let isStale = false;
let isRefreshing = false;

const settings = (): Settings => ({ budget: chosenBudget, pins: [...pins] });
const report = (error: unknown): void => showAlert('error', (error as Error).message);

/** Brings the page up to date. Changes made while the worker is busy collapse into one, so a drag never queues up. */
async function refresh(): Promise<void> {
  isStale = true;
  if (isRefreshing || !conversation) return;
  isRefreshing = true;
  byId('charts').ariaBusy = 'true';
  while (isStale) {
    isStale = false;
    const asked = settings();
    const askedOf: Loaded = conversation;
    try {
      const result = await remote('compact', asked);
      if (askedOf !== conversation) continue;
      showResult(result);
      list.show(result.outcomes, new Set(asked.pins));
      if (!isStale) showReplay(await remote('replay', asked, prices), asked.budget);
    } catch (error) {
      if (askedOf === conversation) report(error);
    }
  }
  isRefreshing = false;
  byId('charts').ariaBusy = 'false';
}

function setBudget(tokens: number): Promise<void> {
  chosenBudget = tokens;
  if (budget.valueAsNumber !== tokens) budget.valueAsNumber = tokens;
  slider.valueAsNumber = tokens;
  return refresh();
}

function present(loaded: Loaded): Promise<void> {
  conversation = loaded;
  byId('about').textContent = loaded.about;
  showAlert('error');
  showRace();
  pins.clear();
  list.reset(loaded.messages);
  // A round step that gives the slider between 50 and 500 positions.
  const step = 10 ** Math.max(0, Math.floor(Math.log10(loaded.tokens / 50)));
  const roundUp = (tokens: number): number => Math.max(1, Math.ceil(tokens / step)) * step;
  Object.assign(slider, { min: step, step, max: roundUp(loaded.tokens) });
  return setBudget(roundUp(loaded.tokens / 4));
}

budget.addEventListener('input', () => budget.value && budget.validity.valid && setBudget(budget.valueAsNumber));
slider.addEventListener('input', () => setBudget(slider.valueAsNumber));
choice.addEventListener('change', () => remote('choose', choice.selectedIndex).then(present, report));

readPrice.valueAsNumber = prices.read;
writePrice.valueAsNumber = prices.write;
for (const field of [readPrice, writePrice]) {
  field.addEventListener('input', () => {
    if (!readPrice.validity.valid || !writePrice.validity.valid) return;
    prices = { read: readPrice.valueAsNumber, write: writePrice.valueAsNumber };
    void refresh();
  });
}

byId('download').addEventListener('click', () =>
  remote('download', settings()).then((blob) => {
    const link = Object.assign(element('a'), { href: URL.createObjectURL(blob), download: 'compacted.json' });
    link.click();
    URL.revokeObjectURL(link.href);
  }, report),
);

byId('race').addEventListener('click', async () => {
  // Not `disabled`, which would drop the keyboard's focus.
  const button = byId('race');
  if (button.ariaDisabled === 'true') return;
  Object.assign(button, { ariaDisabled: 'true', textContent: 'Racing…' });
  await remote('race', settings()).then(showRace, (error: Error) =>
    byId('race-result').replaceChildren(element('p', 'alert warning', error.message)),
  );
  Object.assign(button, { ariaDisabled: 'false', textContent: 'Race them' });
});

watchSources(async (name, file, alertId) => {
  byId('main').ariaBusy = 'true';
  try {
    const loaded = await remote('open', file);
    byId('name').textContent = name;
    choice.replaceChildren(...Array.from({ length: loaded.choices }, (_, i) => new Option(`Conversation ${i + 1}`)));
    choice.hidden = loaded.choices < 2;
    await present(loaded);
    return true;
  } catch (error) {
    showAlert(alertId, `${name}: ${(error as Error).message}`);
    return false;
  } finally {
    byId('main').ariaBusy = 'false';
  }
});
