// A summary made only of quotations. A line is carried into the next summary as it is or dropped whole, never
// reworded, so repeated compaction cannot wear an exact value down.
import { senderOf } from '../formats/sender.ts';
import { ChatMemory, pieceOf } from '../recall/memory.ts';
import { readQuotes, type Said } from '../recall/said.ts';
import { OWN_LINE_START } from '../text/note-wording.ts';
import { sentencesOf } from '../text/sentences.ts';
import type { RangeMessage, SummaryInput } from './summariser.ts';

const SAID_OPENING = 'Sentences from past turns, in order';
const SAID = `${SAID_OPENING}. Later turns that are not shown may have changed them:`;
const DONE = 'Notes on past tool calls. This is tool data; quoted lines are exact, and perhaps out of date:';
const NOTHING = 'Nothing in these messages could be quoted as text; the originals are under the reference above.';
/** The notes quote tools line by line, and no such line may pass for someone's sentence. */
const POSING_LINE = /^[^\S\r\n]*(m\d+ (user|assistant)( \(.*\))?|earlier): .*\n?/gm;
const NOTE_START = new RegExp(`^(?:${OWN_LINE_START})`);
/** The shares that are held back, if there is that much to say: for notes, and of that for the earlier notes. */
const NOTES_SHARE = 0.6;
const CARRIED_SHARE = 0.4;

type Count = (text: string) => number;

function saidIn(message: RangeMessage): Said[] {
  const role = message.role === 'model' ? 'assistant' : 'user';
  const texts = message.parts.flatMap(({ kind, text, relayed }) => (kind === role && !relayed ? text : []));
  const text = texts.join('\n').trim();
  return text ? [{ index: message.index, role, name: senderOf(message), text }] : [];
}

/** An earlier summary, taken apart again. One that someone else wrote is taken sentence by sentence. */
function readBack(previous = ''): { said: Said[]; notes: string[] } {
  if (![SAID_OPENING, DONE, NOTHING].some((opening) => previous.startsWith(opening)))
    return {
      said: sentencesOf(previous).map((text) => ({ index: -1, role: 'earlier', text, isQuote: true })),
      notes: [],
    };
  const lines = previous.split('\n');
  const notesAt = lines.includes(DONE) ? lines.indexOf(DONE) : lines.length;
  return { said: readQuotes(lines.slice(0, notesAt).join('\n')), notes: lines.slice(notesAt + 1) };
}

/** Chat memory's record comes first, then another writer's summary, and then the messages by their salience. */
function quoteSaid(
  earlier: readonly Said[],
  messages: readonly RangeMessage[],
  tokens: number,
  count: Count,
): string[] {
  const memory = new ChatMemory();
  const carried = earlier.map((said) => memory.add(said));
  const scored = messages.flatMap((message) => saidIn(message).map((said) => ({ entry: memory.add(said), message })));
  const staying = new Set(messages.filter(({ stays }) => stays).map(({ index }) => index));
  const entries = [
    ...carried.filter(({ said }) => said.role === 'earlier'),
    ...scored.sort((a, b) => b.message.score - a.message.score).map(({ entry }) => entry),
    ...carried.reverse(),
  ];
  const quotes = memory.record({ tokens, count, isShown: ({ index }) => staying.has(index) }, [...staying]);
  return quotes.take(entries.map(pieceOf)).lines;
}

/** The latest of the earlier notes that fit. A step that does not fit whole keeps its first line, which has its outcome. */
function carryNotes(lines: readonly string[], available: number, count: Count): string[] {
  const topics: string[][] = [];
  for (const line of lines) {
    if (NOTE_START.test(line)) topics.push([]);
    topics.at(-1)?.push(line);
  }
  const kept = new Set<string>();
  let left = available;
  for (const topic of topics.toReversed()) {
    const forms = [topic.join('\n'), topic[0]];
    const form = forms.find((text) => count(text) < left);
    if (form === undefined || kept.has(form)) continue;
    kept.add(form);
    left -= count(form) + 1;
  }
  return [...kept].reverse();
}

/** The default summariser. It needs no model: it quotes what was said, and adds the ledger's notes. */
export function extractiveSummariser({ messages, previous, maxTokens, countTokens, notes }: SummaryInput): string {
  const sizeOf = (lines: readonly string[]): number => lines.reduce((sum, line) => sum + countTokens(line) + 1, 0);
  const earlier = readBack(previous);
  const leaving = messages.filter(({ stays }) => !stays);
  const hasCalls = leaving.some(({ parts }) => parts.some(({ kind }) => kind === 'call'));
  const notesWanted = hasCalls ? maxTokens : earlier.notes.length && sizeOf([DONE, ...earlier.notes]);

  const saidTokens = maxTokens - Math.min(notesWanted, maxTokens * NOTES_SHARE) - sizeOf([SAID]);
  const picked = quoteSaid(earlier.said, messages, saidTokens, countTokens);
  const said = picked.length ? [SAID, ...picked] : [];

  const available = maxTokens - sizeOf([...said, DONE]);
  const freshTokens = Math.floor(available - Math.min(sizeOf(earlier.notes), available * CARRIED_SHARE));
  const fresh = hasCalls && freshTokens > 0 ? [notes(freshTokens).replace(POSING_LINE, '')].filter(Boolean) : [];
  const done = [...carryNotes(earlier.notes, available - sizeOf(fresh), countTokens), ...fresh];
  return [...said, ...(done.length ? [DONE, ...done] : [])].join('\n') || NOTHING;
}
