// Loads the caller's stats, and keeps the page in step with its controls.
import type { Stats } from '../../src/worker/stats/figures.ts';
import { byId, element } from '../dom.ts';
import { type Row, showReport } from './report.ts';

const STORED_KEY = 'contextfold-key';
const BASE_PATHS = { Anthropic: 'anthropic', OpenAI: 'openai/v1', Gemini: 'gemini' };

const days = byId<HTMLSelectElement>('days');
const caller = byId<HTMLSelectElement>('caller');
const model = byId<HTMLSelectElement>('model');
const mode = byId<HTMLSelectElement>('mode');
const key = byId<HTMLInputElement>('key');
const signIn = byId<HTMLFormElement>('sign-in');
const error = byId('error');

let stats: Stats | undefined;
let loading = new AbortController();

/** Offers the values that `rows` have, and gives the rows with the chosen one. The choice stays while it is on offer. */
function narrow(select: HTMLSelectElement, anyLabel: string, rows: Row[], field: 'caller' | 'model'): Row[] {
  const names = [...new Set(rows.flatMap((row) => row[field] ?? []))].sort();
  const chosen = names.includes(select.value) ? select.value : '';
  select.replaceChildren(new Option(anyLabel, ''), ...names.map((name) => new Option(name)));
  select.value = chosen;
  select.hidden = names.length < 2;
  return rows.filter((row) => !chosen || row[field] === chosen);
}

function draw(): void {
  const all = narrow(caller, 'All callers', stats?.rows ?? [], 'caller');
  const modes = new Set(all.map((row) => (row.observed ? 'observed' : 'compacted')));
  mode.hidden = modes.size < 2;
  if (modes.size === 1) [mode.value] = modes;
  const observed = mode.value === 'observed';
  const inMode = all.filter((row) => row.observed === observed);
  const rows = narrow(model, 'All models', inMode, 'model');

  const hasKey = sessionStorage.getItem(STORED_KEY) !== null;
  byId('change-key').textContent = hasKey ? 'Use another key' : 'Use a key';
  byId('forget-key').hidden = !hasKey;
  byId('cancel').hidden = !stats;
  byId('empty-for-key').hidden = !hasKey;
  byId('empty-for-wrap').hidden = hasKey;
  byId('empty').hidden = !stats || rows.length > 0;
  byId('report').hidden = rows.length === 0;
  if (stats && rows.length > 0) showReport(rows, stats.to, observed);
}

/** Resolves to nothing if the server wants a key and none has been given yet. An operator gets all callers' rows. */
async function fetchStats(signal: AbortSignal, all = false): Promise<Stats | undefined> {
  const given = sessionStorage.getItem(STORED_KEY);
  const headers = given ? { 'x-contextfold-key': given } : undefined;
  const response = await fetch(`../v1/stats?days=${days.value}&all=${all}`, { headers, signal });
  const body = await response.json();
  signIn.hidden = response.status !== 401;
  if (response.ok) return body.operator && !all ? fetchStats(signal, true) : body;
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
byId('cancel').addEventListener('click', () => {
  signIn.hidden = true;
  byId('change-key').focus();
});
byId('forget-key').addEventListener('click', () => {
  sessionStorage.removeItem(STORED_KEY);
  byId('change-key').focus();
  void load();
});
byId('refresh').addEventListener('click', load);
days.addEventListener('change', load);
for (const select of [caller, model, mode]) select.addEventListener('change', draw);
for (const [provider, path] of Object.entries(BASE_PATHS)) {
  const address = element('code', '', new URL(`../${path}`, location.href).href);
  byId('addresses').append(element('dt', '', provider), element('dd', '', address));
}
void load();
