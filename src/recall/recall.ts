import { ContextfoldError } from '../errors.ts';
import type { Message } from '../formats/format.ts';
import { readTranscript } from '../formats/read.ts';
import type { Kernels } from '../kernels/engines.ts';
import type { EngineName } from '../kernels/kernels.ts';
import { checkRecallOptions } from '../options.ts';
import type { Passage, Recalled } from '../report.ts';
import { boundary } from '../text/clip.ts';
import { continuedUnder } from '../text/markers.ts';
import { parseReference, type Reference } from '../text/references.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { findOriginals, type PartPlace } from './originals.ts';
import { passagesFor, written } from './passages.ts';
import { referencesIn } from './query.ts';
import { search } from './search.ts';
import { sourcesOf } from './sources.ts';

const DEFAULT_TOKENS = 8000;
const NO_MATCH = 'Nothing in the conversation matches that. Try other words, a name or a path.';
/** Kept free for the line that says how to get the rest. */
const FOOTER_TOKENS = 36;
/** No token is longer, so no more than this many characters for each token need counting. */
const LONGEST_TOKEN = 128;
/** Where a query names several references, the label of each takes this many tokens, and each gets at least the second. */
const LABEL_TOKENS = 20;
const LEAST_TOKENS_EACH = 100;

type Count = (text: string) => number;

export interface Found extends Recalled {
  readonly attachments: readonly PartPlace[];
}

const nothing = (text: string): Found => ({ found: false, text, passages: [], attachments: [] });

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

/** As much of the originals, from `offset` on, as `limit` allows. */
function pageOf(name: string, originals: readonly Passage[], offset: number, limit: number, count: Count): Recalled {
  const whole = originals.map(({ text }) => text).join('\n');
  const from = boundary(whole, offset);
  const rest = whole.slice(from);
  if (from > 0 && !rest) return nothing(`The text under ref ${name} ends before that.`);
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
  if (!found.length) return nothing(NO_MATCH);
  if (!fits(written(found))) {
    const [best] = found;
    found[0] = { ...best, label: `[ref ${best.reference}]`, text: fitting(best.text, limit - FOOTER_TOKENS, count) };
  }
  return { found: true, text: written(found), passages: found.map(({ label: _, ...passage }) => passage) };
}

function byReferences(
  messages: readonly Message[],
  names: readonly string[],
  maxTokens: number,
  count: Count,
  kernels: Kernels,
): Found {
  const isSingle = names.length === 1;
  const limit = isSingle ? maxTokens : Math.floor(maxTokens / names.length) - LABEL_TOKENS;
  const found = names.map((name): Found => {
    const reference = parseReference(name) as Reference;
    const { passages, attachments } = findOriginals(messages, reference, kernels);
    if (!passages.length) return nothing(`This conversation has nothing under ref ${name}.`);
    const page = pageOf(name.split('@')[0], passages, reference.offset, limit, count);
    return { ...page, attachments: reference.offset ? [] : attachments };
  });
  if (isSingle) return found[0];
  return {
    found: found.some((each) => each.found),
    text: found.map(({ text }, at) => `[ref ${names[at]}]\n${text}`).join('\n\n'),
    passages: found.flatMap(({ passages }) => passages),
    attachments: found.flatMap(({ attachments }) => attachments),
  };
}

/** Answers a query, which is one or more references or some words, in at most `maxTokens`. */
export function lookUp(
  tokenizer: Tokenizer,
  messages: readonly Message[],
  query: string,
  maxTokens: number,
  engine?: EngineName,
): Found {
  const count: Count = (text) => tokenizer.count(text, engine);
  const names = referencesIn(query).slice(0, Math.max(1, maxTokens / LEAST_TOKENS_EACH));
  const referenced = names.length
    ? byReferences(messages, names, maxTokens, count, tokenizer.kernelsFor(engine))
    : undefined;
  if (referenced?.found) return referenced;
  const searched = { ...byQuery(messages, query.trim(), maxTokens, count), attachments: [] };
  // A word of the conversation may only look like a reference, as `m5-large` does.
  const isWord = searched.passages.some(({ text }) => text.toLowerCase().includes(query.trim().toLowerCase()));
  return referenced && !isWord ? referenced : searched;
}

export function recallFrom(tokenizer: Tokenizer, history: unknown, wanted: unknown, rawOptions: unknown): Recalled {
  const { format, engine, maxTokens = DEFAULT_TOKENS } = checkRecallOptions(rawOptions);
  if (typeof wanted !== 'string' || !wanted.trim()) {
    throw new ContextfoldError('invalid_option', 'expected a reference or some words to look for', { path: 'query' });
  }
  const { messages } = readTranscript(history, format);
  const { attachments: _, ...recalled } = lookUp(tokenizer, messages, wanted, maxTokens, engine);
  return recalled;
}
