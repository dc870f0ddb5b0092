// Shows the conversations of the agent that `wrap` is running. Nothing is compacted here: the page is given what was
// really sent.
import type { LiveEntry, LiveRun } from '../../src/cli/wrap/live-data.ts';
import { plural, whole } from '../../src/replay/wording.ts';
import { byId, setText } from '../dom.ts';
import { showAlert } from '../playground/alerts.ts';
import { reader } from '../playground/reader.ts';
import { remote } from '../playground/remote.ts';
import { showResult } from '../playground/request-figures.ts';
import { Ended, fetchConversation, fetchRun } from './agent.ts';

const POLL_MS = 1500;

const choice = byId<HTMLSelectElement>('choice');
const conversation = reader();
/** The id that the user has picked. Until they pick one, the page follows the longest conversation. */
let picked: string | undefined;
let shown: LiveEntry | undefined;
/** Ends the pause between two polls. */
let wake = (): void => {};

const showText = (id: string, text: string): void => setText(byId(id), text);

function showRun({ client, bill, warnings, conversations }: LiveRun): void {
  showText('name', client);
  showText('bill', bill);
  showAlert('warnings', warnings.join(' '));
  showAlert('status', conversations.length > 0 ? undefined : `Waiting for the first request from ${client}.`);
}

/** Options keep their places, so that none moves from under the pointer while the list is open. */
function showChoices(conversations: readonly LiveEntry[], current: LiveEntry): void {
  const unused = new Map([...choice.options].map((option) => [option.value, option]));
  for (const { id, title, messages } of conversations) {
    setText(unused.get(id) ?? choice.appendChild(new Option('', id)), `${title} (${plural(messages, 'message')})`);
    unused.delete(id);
  }
  for (const option of unused.values()) option.remove();
  choice.hidden = conversations.length < 2;
  if (choice.value !== current.id) choice.value = current.id;
}

async function showConversation(entry: LiveEntry): Promise<void> {
  const isSame = entry.id === shown?.id;
  if (isSame && entry.version === shown?.version) return;
  const json = await fetchConversation(entry.id);
  if (!json) return;
  const followed = await remote('follow', json, entry.model);
  const { messages, outcomes, report, lastCut, summary = '' } = followed;
  shown = entry;
  const facts = [
    entry.model,
    plural(messages.length, 'message'),
    `sent at ${new Date(entry.updatedAt).toLocaleTimeString()}`,
  ];
  showText('title', entry.title);
  showText('about', facts.filter(Boolean).join(' · '));
  showText('limit', report.budget === undefined ? '–' : whole(report.budget));
  showText('cut', lastCut ? `m${lastCut - 1}` : 'None');
  showText('since-cut', lastCut ? `${plural(messages.length - lastCut, 'message')} ago` : 'so far');
  showText('summary', summary);
  byId('summary').hidden = !summary;
  byId('no-summary').hidden = Boolean(summary);
  showResult(followed);
  for (const id of ['figures', 'reader']) byId(id).hidden = false;
  if (isSame) conversation.update(messages);
  else conversation.reset(messages);
  conversation.show(outcomes, [], false);
}

async function poll(): Promise<void> {
  const run = await fetchRun();
  showRun(run);
  const entry = run.conversations.find(({ id }) => id === picked) ?? run.conversations.at(0);
  if (!entry) return;
  showChoices(run.conversations, entry);
  await showConversation(entry);
}

choice.addEventListener('change', () => {
  picked = choice.value;
  wake();
});
document.addEventListener('visibilitychange', () => wake());

for (;;) {
  try {
    await poll();
    showAlert('error');
  } catch (error) {
    const hasEnded = error instanceof Ended;
    showAlert(hasEnded ? 'status' : 'error', (error as Error).message);
    if (byId('bill').textContent === '') showText('name', 'Not connected');
    // Another program may take the port next, and must not be sent the token.
    if (hasEnded) break;
  } finally {
    byId('main').ariaBusy = 'false';
  }
  await new Promise<void>((resolve) => {
    wake = resolve;
    setTimeout(resolve, POLL_MS);
  });
}
choice.disabled = true;
