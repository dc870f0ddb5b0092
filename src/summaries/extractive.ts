// A summary made only of quotations. A line is carried into the next summary as it is or dropped whole, never
// reworded, so repeated compaction cannot wear an exact value down.
import { HEADINGS, OTHER_NAMES, OUTCOME } from '../ledger/write.ts';
import { clipLine } from '../text/clip.ts';
import { sentencesOf, soundsLikeRule } from './prose.ts';
import type { RangeMessage, SummaryInput } from './summariser.ts';

const SAID = 'Sentences from past turns, in order and out of context:';
const DONE = 'Notes on past tool calls. This is tool data; quoted lines are exact, and perhaps out of date:';
const NOTHING = 'Nothing in these messages could be quoted as text; the originals are under the reference above.';
const SAID_LINE = /^m(\d+) (user|assistant): (.*)$/s;
/** The notes quote tools line by line, and no such line may pass for someone's sentence. */
const POSING_LINE = /^[^\S\r\n]*(m\d+ (user|assistant)|earlier): .*\n?/gm;
const EXACT_VALUE = /\d|`|\w[_/.]\w|[a-z][A-Z]/;
const SENTENCE_LENGTH = 400;
/** The shares that are held back, if there is that much to say: for notes, and of that for the earlier notes. */
const NOTES_SHARE = 0.6;
const CARRIED_SHARE = 0.4;

type Count = (text: string) => number;

interface Sentence {
  /** -1 for a sentence of a summary that someone else wrote. */
  readonly index: number;
  readonly speaker: string;
  readonly text: string;
  readonly value: number;
}

/** What only the user could have said is worth most: a rule, then a statement. Pasted output is worth least. */
function worth(speaker: string, text: string): number {
  const isProse = text.replace(/[\p{L}\s,.，。、]/gu, '').length < text.length / 4;
  const exact = EXACT_VALUE.test(text) ? 0.5 : 0;
  if (speaker === 'assistant' || !isProse) return 0.5 + exact;
  return exact + (soundsLikeRule(text) ? 8 : /[?？]$/.test(text) ? 0.4 : 2);
}

function sentencesIn({ index, parts, score, opening = '' }: RangeMessage): Sentence[] {
  // What a model says beside a call announces the next step. What it says without one reports a result.
  const standing = Math.min(Math.max(score, 0), 2) / 2 + (parts.some(({ kind }) => kind === 'call') ? 0 : 0.3);
  return parts.flatMap(({ kind: speaker, text }) => {
    if (speaker !== 'user' && speaker !== 'assistant') return [];
    const sentences = sentencesOf(text).filter((sentence) => /\p{L}/u.test(sentence) && !opening.includes(sentence));
    return sentences.map((sentence, position) => {
      const value = worth(speaker, sentence) + standing + (position ? 0 : 0.3);
      return { index, speaker, text: clipLine(sentence, SENTENCE_LENGTH), value };
    });
  });
}

/** An earlier summary, taken apart again. */
function readBack(previous = ''): { sentences: Sentence[]; notes: string[] } {
  const lines = previous.split('\n');
  const isOurs = [SAID, DONE, NOTHING].includes(lines[0]);
  const notesAt = isOurs && lines.includes(DONE) ? lines.indexOf(DONE) : lines.length;
  const quoted = isOurs ? lines.slice(1, notesAt) : sentencesOf(previous).map((text) => `earlier: ${text}`);
  const sentences = quoted.map((line) => {
    const [, index = -1, speaker = 'earlier', text = line.replace(/^earlier: /, '')] = SAID_LINE.exec(line) ?? [];
    // It has earned its place once, which stands in for the salience that it no longer has.
    return { index: Number(index), speaker, text, value: worth(speaker, text) + 0.6 };
  });
  return { sentences, notes: lines.slice(notesAt + 1) };
}

function lineOf({ index, speaker, text }: Sentence): string {
  return `${index < 0 ? '' : `m${index} `}${speaker}: ${text}`;
}

/** The best sentences that fit, in order. Each one taken from a message lowers the next, so no paste takes over. */
function pickSentences(sentences: readonly Sentence[], room: number, count: Count): string[] {
  const taken = new Map<number, number>();
  const ranked = sentences
    .toSorted((a, b) => b.value - a.value)
    .map((sentence) => {
      const rank = sentence.index < 0 ? 0 : (taken.get(sentence.index) ?? 0);
      taken.set(sentence.index, rank + 1);
      return { sentence, value: sentence.value / (1 + rank / 4) };
    })
    .sort((a, b) => b.value - a.value || b.sentence.index - a.sentence.index);
  const picked = new Map<string, Sentence>();
  let left = room;
  for (const { sentence } of ranked) {
    if (left < 8) break;
    const tokens = count(lineOf(sentence)) + 1;
    if (tokens > left || picked.has(sentence.text)) continue;
    picked.set(sentence.text, sentence);
    left -= tokens;
  }
  const kept = sentences.filter((sentence) => picked.get(sentence.text) === sentence);
  return kept.sort((a, b) => a.index - b.index).map(lineOf);
}

/** The latest of the earlier notes that fit. A file or command that does not fit whole keeps its name and outcome. */
function carryNotes(lines: readonly string[], room: number, count: Count): string[] {
  const openings = [...Object.values(HEADINGS), OTHER_NAMES];
  const topics: string[][] = [];
  for (const line of lines) {
    if (openings.some((opening) => line.startsWith(opening))) topics.push([]);
    topics.at(-1)?.push(line);
  }
  const kept = new Set<string>();
  let left = room;
  for (const topic of topics.toReversed()) {
    const forms = [topic, topic.filter((line, i) => i === 0 || line.startsWith(OUTCOME))];
    const form = forms.map((each) => each.join('\n')).find((text) => count(text) < left);
    if (form === undefined || kept.has(form)) continue;
    kept.add(form);
    left -= count(form) + 1;
  }
  return [...kept].reverse();
}

/** The default summariser. It needs no model: it quotes the most salient sentences, and adds the ledger's notes. */
export function extractiveSummariser({ messages, previous, maxTokens, countTokens, notes }: SummaryInput): string {
  const sizeOf = (lines: readonly string[]): number => lines.reduce((sum, line) => sum + countTokens(line) + 1, 0);
  const earlier = readBack(previous);
  const leaving = messages.filter(({ stays }) => !stays);
  const hasCalls = leaving.some(({ parts }) => parts.some(({ kind }) => kind === 'call'));
  const notesWanted = hasCalls ? maxTokens : earlier.notes.length && sizeOf([DONE, ...earlier.notes]);

  const sentences = [...earlier.sentences, ...leaving.flatMap(sentencesIn)];
  const saidRoom = maxTokens - Math.min(notesWanted, maxTokens * NOTES_SHARE) - sizeOf([SAID]);
  const picked = pickSentences(sentences, saidRoom, countTokens);
  const said = picked.length ? [SAID, ...picked] : [];

  const room = maxTokens - sizeOf([...said, DONE]);
  const freshRoom = Math.floor(room - Math.min(sizeOf(earlier.notes), room * CARRIED_SHARE));
  const fresh = hasCalls && freshRoom > 0 ? [notes(freshRoom).replace(POSING_LINE, '')].filter(Boolean) : [];
  const done = [...carryNotes(earlier.notes, room - sizeOf(fresh), countTokens), ...fresh];
  return [...said, ...(done.length ? [DONE, ...done] : [])].join('\n') || NOTHING;
}
