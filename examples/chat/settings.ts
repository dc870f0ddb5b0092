import { type Endpoint, type Model, openAiModel } from './model.ts';
import { standIn } from './stand-in.ts';

export interface Settings extends Endpoint {
  readonly budget: number;
}

const STORED = 'chat-settings';
/** The budget is tiny, so that compaction shows within a few turns. A real app gives most of its model's window. */
const DEFAULTS = { baseUrl: '', model: '', budget: 1000 };

/** A key is kept only until its tab closes, and only for the server that it was entered for. */
const keyName = (baseUrl: string): string => `chat-key:${URL.parse(baseUrl)?.origin}`;

export function loadSettings(): Settings {
  const stored = { ...DEFAULTS, ...JSON.parse(localStorage.getItem(STORED) ?? '{}') };
  return { ...stored, apiKey: sessionStorage.getItem(keyName(stored.baseUrl)) ?? '' };
}

export const modelOf = (settings: Settings): Model => (settings.baseUrl ? openAiModel(settings) : standIn);

/** Wires up the settings dialog, and returns what opens it. */
export function settingsDialog(dialog: HTMLDialogElement, onSave: () => void): () => void {
  const form = dialog.querySelector('form') as HTMLFormElement;
  const field = (name: keyof Settings): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement;

  field('baseUrl').addEventListener('input', () => {
    field('model').required = field('baseUrl').value !== '';
    const saved = loadSettings();
    const isOtherServer = keyName(field('baseUrl').value) !== keyName(saved.baseUrl);
    if (isOtherServer && field('apiKey').value === saved.apiKey) field('apiKey').value = '';
  });
  form.addEventListener('reset', () => dialog.close());
  form.addEventListener('submit', () => {
    const [baseUrl, model, apiKey] = (['baseUrl', 'model', 'apiKey'] as const).map((name) => field(name).value.trim());
    localStorage.setItem(STORED, JSON.stringify({ baseUrl, model, budget: field('budget').valueAsNumber }));
    sessionStorage.setItem(keyName(baseUrl), apiKey);
    onSave();
  });

  return () => {
    for (const [name, value] of Object.entries(loadSettings())) field(name as keyof Settings).value = String(value);
    field('model').required = field('baseUrl').value !== '';
    dialog.showModal();
  };
}
