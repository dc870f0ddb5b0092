import { ContextfoldError } from '../errors.ts';
import { readTranscript } from '../formats/read.ts';
import { kernelsFor } from '../kernels/engines.ts';
import { checkRecallOptions } from '../options.ts';
import type { Passage, Recalled } from '../report.ts';
import { boundary } from '../text/clip.ts';
import { bareReference, continuedUnder } from '../text/markers.ts';
import { parseReference } from '../text/references.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { findOriginals } from './originals.ts';
import { search } from './search.ts';

const DEFAULT_TOKENS = 8000;
const MAX_PASSAGES = 8;
/** Kept free for the line that says how to get the rest. */
const FOOTER_TOKENS = 36;
/** No token is longer, so no more than this many characters for each token need counting. */
const LONGEST_TOKEN = 128;

type Count = (text: string) => number;

/** The longest start of `text` that is found to be within `room` tokens. It ends with a line where it can. */
function fitting(text: string, room: number, count: Count): string {
  let start = text.slice(0, boundary(text, room * LONGEST_TOKEN));
  for (let tokens = count(start); tokens > room; tokens = count(start)) {
    const end = boundary(start, Math.floor((0.97 * start.length * room) / tokens));
    const feed = start.lastIndexOf('\n', end - 1);
    start = start.slice(0, feed > end / 2 ? feed + 1 : end);
  }
  return start;
}

function byReference(
  name: string,
  originals: readonly Passage[],
  offset: number,
  room: number,
  count: Count,
): Recalled {
  const whole = originals.map(({ text }) => text).join('\n');
  const from = boundary(whole, offset);
  const rest = whole.slice(from);
  if (from > 0 && !rest) return { found: false, text: `The text under ref ${name} ends before that.`, passages: [] };
  const shown = fitting(rest, room, count) === rest ? rest : fitting(rest, room - FOOTER_TOKENS, count);
  let start = 0;
  const passages = originals.flatMap((passage) => {
    const text = passage.text.slice(Math.max(0, from - start), Math.max(0, from + shown.length - start));
    start += passage.text.length + 1;
    return text ? { ...passage, text } : [];
  });
  if (shown === rest) return { found: true, text: shown, passages };
  const next = `${name}@${from + shown.length}`;
  return { found: true, text: continuedUnder(shown, next), passages, next };
}

function byQuery(found: readonly Passage[], room: number, count: Count): Recalled {
  const passages: Passage[] = [];
  const written = (list: readonly Passage[]): string =>
    list.map(({ reference, text }) => `[ref ${reference}]\n${text}`).join('\n\n');
  for (const passage of found.slice(0, MAX_PASSAGES)) {
    if (count(written([...passages, passage])) <= room) passages.push(passage);
    else if (!passages.length) passages.push({ ...passage, text: fitting(passage.text, room - FOOTER_TOKENS, count) });
  }
  if (!passages.length) return { found: false, text: 'Nothing in the conversation matches that.', passages };
  return { found: true, text: written(passages), passages };
}

export function recallFrom(tokenizer: Tokenizer, history: unknown, wanted: unknown, rawOptions: unknown): Recalled {
  const { format, engine, maxTokens = DEFAULT_TOKENS } = checkRecallOptions(rawOptions);
  if (typeof wanted !== 'string' || !wanted.trim()) {
    throw new ContextfoldError('invalid_option', 'expected a reference or some words to look for', { path: 'query' });
  }
  const { messages } = readTranscript(history, format);
  const count: Count = (text) => tokenizer.count(text, engine);
  const name = bareReference(wanted);
  const reference = parseReference(name);
  if (!reference) return byQuery(search(messages, wanted.trim(), kernelsFor(engine)), maxTokens, count);
  const originals = findOriginals(messages, reference, kernelsFor(engine));
  if (!originals.length)
    return { found: false, text: `This conversation has nothing under ref ${name}.`, passages: [] };
  return byReference(name.split('@')[0], originals, reference.offset, maxTokens, count);
}
