import { ContextfoldError } from 'contextfold/conversation/lite';
import { openChat } from './chat.ts';
import * as drafts from './drafts.ts';
import { byId, draw, drawDraft, drawError, scroller } from './page.ts';
import { loadSettings, modelOf, settingsDialog } from './settings.ts';
import { sampleTurn } from './stand-in.ts';

const text = byId<HTMLTextAreaElement>('text');
const clearError = (): void => drawError('');
let latestRead = 0;

/** Contextfold says what it was doing when a store failed, and the cause says why. */
function showError(error: unknown): void {
  const { message, cause } = error as Partial<Error>;
  const isExplained = ContextfoldError.is(error) && cause instanceof Error;
  drawError(isExplained ? `${message}: ${cause.message || cause.name}` : message || String(error));
}

const chat = openChat({
  settings: () => ({ model: modelOf(loadSettings()), budget: loadSettings().budget }),
  onDraft: drawDraft,
  onSuccess: clearError,
  onError: showError,
  onChange() {
    // Reads can finish out of order, and only the latest may be drawn.
    const read = ++latestRead;
    chat.read().then((state) => read === latestRead && draw(state), showError);
  },
});

/** Runs what the user asked for, and shows why if it fails. */
async function act(action: () => unknown): Promise<void> {
  clearError();
  try {
    await action();
  } catch (error) {
    showError(error);
  }
}

const onClick = (id: string, action: (event: Event) => unknown): void =>
  byId(id).addEventListener('click', (event) => act(() => action(event)));

function showModel(): void {
  const { baseUrl, model } = loadSettings();
  byId('model').textContent = baseUrl
    ? `${model} at ${new URL(baseUrl).host}`
    : 'No model: a script writes the replies';
}

byId('composer').addEventListener('submit', (event) => {
  event.preventDefault();
  if (!text.value.trim()) return;
  void act(() => {
    const replied = chat.send(text.value);
    // This is not reached if the message could not be saved, so it stays in the box.
    text.value = '';
    drafts.remove('message');
    scroller.toEnd();
    return replied;
  });
});
text.addEventListener('input', () => drafts.save('message', text.value));
text.addEventListener('keydown', (event) => {
  // While composing Chinese or Japanese, Enter picks a character.
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  text.form?.requestSubmit();
});
byId('messages').addEventListener('click', ({ target }) => {
  if (target instanceof HTMLButtonElement)
    act(() => chat.setPinned(Number(target.value), target.ariaPressed !== 'true'));
});

onClick('retry', chat.retry);
onClick('stop', chat.stop);
onClick('configure', settingsDialog(byId('settings'), showModel));
onClick('clear', () => confirm('Delete the whole conversation?') && chat.delete());
onClick('fill', () =>
  chat.addMessages((length) => Array.from({ length: 10 }, (_, i) => sampleTurn(Math.floor(length / 2) + i)).flat()),
);

addEventListener('storage', showModel);
showModel();
text.value ||= drafts.load('message') ?? '';
void act(chat.resume);
