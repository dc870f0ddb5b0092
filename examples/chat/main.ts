import { openChat } from './chat.ts';
import { byId, draw, drawDraft, drawError, scrollToEnd } from './page.ts';
import { loadSettings, modelOf, settingsDialog } from './settings.ts';
import { sampleTurn } from './stand-in.ts';

const text = byId<HTMLTextAreaElement>('text');
const showError = (error: Error): void => drawError(error.message);
let latestRead = 0;

const chat = openChat({
  settings: () => ({ model: modelOf(loadSettings()), budget: loadSettings().budget }),
  onDraft: drawDraft,
  onChange() {
    // Reads can finish out of order, and only the latest may be drawn.
    const read = ++latestRead;
    chat.read().then((state) => read === latestRead && draw(state), showError);
  },
});

/** Runs what the user asked for, and shows why if it fails. */
async function act(action: () => unknown): Promise<void> {
  drawError('');
  try {
    await action();
  } catch (error) {
    showError(error as Error);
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
    scrollToEnd();
    return replied;
  });
});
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
void act(chat.resume);
