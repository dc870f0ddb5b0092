// A summary made only of quotations. A line is carried into the next summary as it is or dropped whole, never
// reworded, so repeated compaction cannot wear an exact value down.
import { HEADINGS, OTHER_NAMES, OUTCOME } from '../ledger/labels.ts';
import { isPleasantry, isProse, lastingSentences, rateSentences } from '../recall/lasting.ts';
import { type Candidate, SentencePicker } from '../recall/pick-sentences.ts';
import { clipLine } from '../text/clip.ts';
import { isQuestion, sentencesOf } from '../text/sentences.ts';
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

/**
 * A rule or a lasting fact comes first, then the person's other statements, which only they could have made. Thanks
 * and pasted output come last.
 */
function strengthOf(speaker: string, text: string, lasting: number): number {
  const exact = EXACT_VALUE.test(text) ? 0.05 : 0;
  if (speaker === 'assistant') return 0.05 + exact;
  if (lasting) return 0.2 + lasting;
  if (isPleasantry(text)) return exact;
  return exact + (isProse(text) && !isQuestion(text) ? 0.2 : 0.04);
}

function sentencesIn({ index, parts, score, opening = '' }: RangeMessage): Candidate[] {
  // What a model says beside a call announces the next step. What it says without one reports a result.
  const standing = Math.min(Math.max(score, 0), 2) / 20 + (parts.some(({ kind }) => kind === 'call') ? 0 : 0.03);
  return parts.flatMap(({ kind: speaker, text }) => {
    if (speaker !== 'user' && speaker !== 'assistant') return [];
    const rated =
      speaker === 'user' ? rateSentences(text) : sentencesOf(text).map((each) => ({ text: each, strength: 0 }));
    const sentences = rated.filter((each) => /\p{L}/u.test(each.text) && !opening.includes(each.text));
    return sentences.map(({ text: sentence, strength: lasting }, position) => {
      const strength = strengthOf(speaker, sentence, lasting) + standing + (position ? 0 : 0.03);
      return { index, speaker, text: clipLine(sentence, SENTENCE_LENGTH), strength };
    });
  });
}

/** An earlier summary, taken apart again. The sentences of one that someone else wrote have the index -1. */
function readBack(previous = ''): { sentences: Candidate[]; notes: string[] } {
  const lines = previous.split('\n');
  const isOurs = [SAID, DONE, NOTHING].includes(lines[0]);
  const notesAt = isOurs && lines.includes(DONE) ? lines.indexOf(DONE) : lines.length;
  const quoted = isOurs ? lines.slice(1, notesAt) : sentencesOf(previous).map((text) => `earlier: ${text}`);
  const sentences = quoted.map((line) => {
    const [, index = -1, speaker = 'earlier', text = line.replace(/^earlier: /, '')] = SAID_LINE.exec(line) ?? [];
    // It has earned its place once, which stands in for the salience that it no longer has.
    const strength = strengthOf(speaker, text, lastingSentences(text)[0]?.strength ?? 0) + 0.06;
    return { index: Number(index), speaker, text, strength };
  });
  return { sentences, notes: lines.slice(notesAt + 1) };
}

function lineOf({ index, speaker, text }: Candidate): string {
  return `${index < 0 ? '' : `m${index} `}${speaker}: ${text}`;
}

/** The latest of the earlier notes that fit. A file or command that does not fit whole keeps its name and outcome. */
function carryNotes(lines: readonly string[], available: number, count: Count): string[] {
  const openings = [...Object.values(HEADINGS), OTHER_NAMES];
  const topics: string[][] = [];
  for (const line of lines) {
    if (openings.some((opening) => line.startsWith(opening))) topics.push([]);
    topics.at(-1)?.push(line);
  }
  const kept = new Set<string>();
  let left = available;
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
  const saidTokens = maxTokens - Math.min(notesWanted, maxTokens * NOTES_SHARE) - sizeOf([SAID]);
  const picked = new SentencePicker()
    .pick(sentences, saidTokens, (sentence) => countTokens(lineOf(sentence)) + 1)
    .sort((a, b) => a.index - b.index)
    .map(lineOf);
  const said = picked.length ? [SAID, ...picked] : [];

  const available = maxTokens - sizeOf([...said, DONE]);
  const freshTokens = Math.floor(available - Math.min(sizeOf(earlier.notes), available * CARRIED_SHARE));
  const fresh = hasCalls && freshTokens > 0 ? [notes(freshTokens).replace(POSING_LINE, '')].filter(Boolean) : [];
  const done = [...carryNotes(earlier.notes, available - sizeOf(fresh), countTokens), ...fresh];
  return [...said, ...(done.length ? [DONE, ...done] : [])].join('\n') || NOTHING;
}
