// Loads the caller's stats, and keeps the page in step with its controls.
import type { Stats } from '../../src/worker/stats/figures.ts';
import { byId } from '../dom.ts';
import { showReport } from './report.ts';

const STORED_KEY = 'contextfold-key';

const days = byId<HTMLSelectElement>('days');
const model = byId<HTMLSelectElement>('model');
const mode = byId<HTMLSelectElement>('mode');
const key = byId<HTMLInputElement>('key');
const signIn = byId<HTMLFormElement>('sign-in');
const error = byId('error');

let stats: Stats | undefined;
let loading = new AbortController();

/** Offers only the choices that have requests, and keeps the user's choice while it is among them. */
function draw(): void {
  const all = stats?.rows ?? [];
  const modes = new Set(all.map((row) => (row.observed ? 'observed' : 'compacted')));
  mode.hidden = modes.size < 2;
  if (modes.size === 1) [mode.value] = modes;
  const observed = mode.value === 'observed';
  const inMode = all.filter((row) => row.observed === observed);

  const models = [...new Set(inMode.map((row) => row.model))].sort();
  const chosen = models.includes(model.value) ? model.value : '';
  model.replaceChildren(new Option('All models', ''), ...models.map((name) => new Option(name)));
  model.value = chosen;
  model.hidden = models.length < 2;

  const rows = inMode.filter((row) => !chosen || row.model === chosen);
  byId('empty').hidden = !stats || rows.length > 0;
  byId('report').hidden = rows.length === 0;
  if (stats && rows.length > 0) showReport(rows, stats.to, observed);
}

/** Resolves to nothing if the server wants a key and none has been given yet. */
async function fetchStats(signal: AbortSignal): Promise<Stats | undefined> {
  const given = sessionStorage.getItem(STORED_KEY);
  const headers = given ? { 'x-contextfold-key': given } : undefined;
  const response = await fetch(`../v1/stats?days=${days.value}`, { headers, signal });
  const body = await response.json();
  signIn.hidden = response.status !== 401;
  if (response.ok) return body;
  if (response.status === 401 && !given) return undefined;
  throw new Error(body.error.message);
}

async function load(): Promise<void> {
  loading.abort();
  loading = new AbortController();
  const { signal } = loading;
  byId('main').ariaBusy = 'true';
  try {
    stats = await fetchStats(signal);
    error.hidden = true;
  } catch (cause) {
    if (signal.aborted) return;
    stats = undefined;
    error.textContent = `The stats could not be loaded: ${(cause as Error).message}.`;
    error.hidden = false;
  }
  draw();
  byId('main').ariaBusy = 'false';
}

signIn.addEventListener('submit', (event) => {
  event.preventDefault();
  sessionStorage.setItem(STORED_KEY, key.value.trim());
  key.value = '';
  void load();
});
byId('change-key').addEventListener('click', () => {
  signIn.hidden = false;
  key.focus();
});
byId('refresh').addEventListener('click', load);
days.addEventListener('change', load);
model.addEventListener('change', draw);
mode.addEventListener('change', draw);
void load();
