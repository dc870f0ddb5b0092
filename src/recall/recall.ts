import { ContextfoldError } from '../errors.ts';
import type { Message } from '../formats/format.ts';
import { readTranscript } from '../formats/read.ts';
import { kernelsFor } from '../kernels/engines.ts';
import { checkRecallOptions } from '../options.ts';
import type { Passage, Recalled } from '../report.ts';
import { boundary } from '../text/clip.ts';
import { bareReference, continuedUnder } from '../text/markers.ts';
import { parseReference } from '../text/references.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { findOriginals } from './originals.ts';
import { passagesFor, written } from './passages.ts';
import { search } from './search.ts';
import { sourcesOf } from './sources.ts';

const DEFAULT_TOKENS = 8000;
const NO_MATCH = 'Nothing in the conversation matches that. Try other words, a name or a path.';
/** Kept free for the line that says how to get the rest. */
const FOOTER_TOKENS = 36;
/** No token is longer, so no more than this many characters for each token need counting. */
const LONGEST_TOKEN = 128;

type Count = (text: string) => number;

/** The longest start of `text` that is found to be within `limit` tokens. It ends with a line where it can. */
function fitting(text: string, limit: number, count: Count): string {
  let start = text.slice(0, boundary(text, limit * LONGEST_TOKEN));
  for (let tokens = count(start); tokens > limit; tokens = count(start)) {
    const end = boundary(start, Math.floor((0.97 * start.length * limit) / tokens));
    const feed = start.lastIndexOf('\n', end - 1);
    start = start.slice(0, feed > end / 2 ? feed + 1 : end);
  }
  return start;
}

function byReference(
  name: string,
  originals: readonly Passage[],
  offset: number,
  limit: number,
  count: Count,
): Recalled {
  const whole = originals.map(({ text }) => text).join('\n');
  const from = boundary(whole, offset);
  const rest = whole.slice(from);
  if (from > 0 && !rest) return { found: false, text: `The text under ref ${name} ends before that.`, passages: [] };
  const shown = fitting(rest, limit, count) === rest ? rest : fitting(rest, limit - FOOTER_TOKENS, count);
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

function byQuery(messages: readonly Message[], query: string, limit: number, count: Count): Recalled {
  const sources = sourcesOf(messages);
  const fits = (text: string): boolean => count(text) <= limit;
  const found = passagesFor(search(sources, query), sources, fits);
  if (!found.length) return { found: false, text: NO_MATCH, passages: [] };
  if (!fits(written(found))) {
    const [best] = found;
    found[0] = { ...best, label: `[ref ${best.reference}]`, text: fitting(best.text, limit - FOOTER_TOKENS, count) };
  }
  return { found: true, text: written(found), passages: found.map(({ label: _, ...passage }) => passage) };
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
  if (!reference) return byQuery(messages, wanted.trim(), maxTokens, count);
  const originals = findOriginals(messages, reference, kernelsFor(engine));
  if (!originals.length)
    return { found: false, text: `This conversation has nothing under ref ${name}.`, passages: [] };
  return byReference(name.split('@')[0], originals, reference.offset, maxTokens, count);
}
