// Ranks the chunks of a history for a query: BM25 over each chunk's terms and those of the call that produced it.

import { isSameFile } from '../history/pins.ts';
import { presence, rarity } from '../text/bm25.ts';
import { chunkEnds } from './chunks.ts';
import { type Source, shareFile } from './sources.ts';
import { termsOf } from './terms.ts';

export interface Hit {
  readonly source: Source;
  /** Where each chunk of the source ends, and which of them this is. */
  readonly ends: readonly number[];
  readonly chunk: number;
  readonly text: string;
  score: number;
}

const CHUNK_LENGTH = 600;
const SHORT_CALL = 160;
const MOST_QUERY_TERMS = 64;
/** How many of the best chunks are compared with each other for versions and copies. */
const SHORTLIST = 80;
/** What a term of the call counts for in a chunk of its result that lacks it. */
const CALL_CREDIT = 0.8;
/** The weight of two terms that follow each other as they do in the query, beside the weight of each. */
const PAIR_WEIGHT = 0.4;
/** Holding the query word for word adds this share of what all its terms are worth. */
const PHRASE_WEIGHT = 0.5;
/** What was said cannot be fetched again, and says in few words what tool output says in many. */
const SAID_WEIGHT = 1.2;
/** The result of a change that worked mostly repeats the path. The call has the substance. */
const RECEIPT_WEIGHT = 0.6;
/** A later chunk of a file that scores this share of an earlier one is taken for a newer version of it. */
const VERSION_SHARE = 0.7;
/** A chunk is left out if it scores less than this share of the best, or if better ones hold this share of its lines. */
const LEAST_SHARE = 0.3;
const COPIED_SHARE = 0.9;

/** In a call's arguments and in JSON results, line breaks are escaped and would stick to the next word. */
const unescaped = (text: string): string => text.replace(/\\[nrt]/g, '\n');
const pairsOf = (terms: readonly string[]): string[] => terms.slice(1).map((term, at) => `${terms[at]} ${term}`);

/** How often a text has each of the wanted terms and pairs. */
function countsOf(terms: readonly string[], wanted: ReadonlySet<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [at, term] of terms.entries()) {
    if (!wanted.has(term)) continue;
    for (const key of [term, `${terms[at - 1]} ${term}`])
      if (wanted.has(key)) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

/**
 * How plainly a query asks for the start of a source, in units of a phrase found. A path asks for the reads of its
 * file and then for the changes to it, and a command for what it returned. These tie, so the latest comes first.
 */
function askedFor({ kind, call, files, changes, answers, failed }: Source, query: string): number {
  const isOutput = kind === 'result' && !answers?.changes;
  if (files.some((file) => isSameFile(file, query))) return isOutput && !failed ? 4 : changes ? 3 : 0;
  return isOutput && call?.toLowerCase().includes(query.toLowerCase()) && /\W/.test(query) ? 2 : 0;
}

function weightOf({ kind, answers }: Source): number {
  if (answers?.changes) return RECEIPT_WEIGHT;
  return kind === 'user' || kind === 'assistant' ? SAID_WEIGHT : 1;
}

function scoreChunks(sources: readonly Source[], query: string): Hit[] {
  const stems = new Map<string, string[]>();
  const queryTerms = termsOf(query, stems).slice(0, MOST_QUERY_TERMS);
  const wanted = new Set([...queryTerms, ...pairsOf(queryTerms)]);
  const phrase = query.toLowerCase();
  const holders = new Map<string, number>();
  const found = [];
  let chunks = 0;
  let totalLength = 0;
  for (const source of sources) {
    const inCall = countsOf(termsOf(source.call ?? '', stems), wanted);
    const asked = askedFor(source, query);
    const ends = chunkEnds(source.text, CHUNK_LENGTH);
    for (const [chunk, end] of ends.entries()) {
      const text = source.text.slice(ends[chunk - 1] ?? 0, end);
      const terms = termsOf(unescaped(text), stems);
      const counts = countsOf(terms, wanted);
      for (const term of new Set([...counts.keys(), ...(chunk ? [] : inCall.keys())]))
        holders.set(term, (holders.get(term) ?? 0) + 1);
      const phrases = (!chunk && asked) || Number(text.toLowerCase().includes(phrase));
      if (counts.size || inCall.size || phrases) {
        found.push({
          hit: { source, ends, chunk, text },
          counts: asked && !chunk ? new Map() : counts,
          inCall,
          phrases,
          length: terms.length,
        });
      }
      chunks++;
      totalLength += terms.length;
    }
  }

  const weights = [...wanted].map((term) => {
    const weight = rarity(holders.get(term) ?? 0, chunks) * (term.includes(' ') ? PAIR_WEIGHT : 1);
    return { term, weight };
  });
  const phraseScore = PHRASE_WEIGHT * weights.reduce((sum, { weight }) => sum + weight, 1);
  return found.map(({ hit, counts, inCall, phrases, length }) => {
    const relativeLength = Math.max(0.5, (length * chunks) / (totalLength || 1));
    let score = phrases * phraseScore;
    for (const { term, weight } of weights) {
      // The root keeps one word, many times over, from outscoring several words of the query.
      const own = Math.sqrt(presence(counts.get(term) ?? 0, relativeLength));
      score += weight * Math.max(own, inCall.has(term) ? CALL_CREDIT : 0);
    }
    return { ...hit, score: score * weightOf(hit.source) };
  });
}

const byScore = (a: Hit, b: Hit): number => b.score - a.score || b.source.message - a.source.message;

/** The lines that say something, without the line numbers that differ between two reads of a file. */
const linesOf = (text: string): string[] =>
  unescaped(text)
    .split('\n')
    .map((line) => line.replace(/^\s*(?:\d+(?:\t|→|: |\| ))?\s*/, '').trimEnd())
    .filter((line) => line.length > 3);

/** Moves the newest version of a part of a file ahead of the older ones, which share a line with it. */
function putCurrentFirst(hits: readonly Hit[]): void {
  const ofFiles = hits.filter(
    ({ source }) => source.files.length && !source.failed && (source.kind === 'result' || source.changes),
  );
  const versions = ofFiles.map((hit) => ({ hit, own: hit.score, lines: linesOf(hit.text) }));
  versions.sort((a, b) => a.hit.source.message - b.hit.source.message);
  for (const [at, { hit, own, lines }] of versions.entries()) {
    for (const older of versions.slice(0, at)) {
      const isNewer = older.hit.source.message < hit.source.message && shareFile(older.hit.source, hit.source);
      if (
        isNewer &&
        own >= VERSION_SHARE * older.own &&
        lines.some((line) => line.length > 12 && older.lines.includes(line))
      ) {
        hit.score = Math.max(hit.score, older.hit.score);
      }
    }
  }
}

/** The chunks that match a query, best first and without copies. Of equal ones, the latest comes first. */
export function search(sources: readonly Source[], query: string): Hit[] {
  const hits = scoreChunks(sources, query).sort(byScore).slice(0, SHORTLIST);
  putCurrentFirst(hits);
  const seen = new Set<string>();
  // A short call is all in the label of its result.
  const labelled = new Set(hits.map(({ source }) => source.answers));
  return hits.sort(byScore).filter(({ source, text, score }) => {
    if (labelled.has(source) && !source.changes && source.text.length < SHORT_CALL) return false;
    const lines = linesOf(text);
    const isCopy = lines.length > 0 && lines.filter((line) => seen.has(line)).length > COPIED_SHARE * lines.length;
    if (isCopy || score < LEAST_SHARE * hits[0].score) return false;
    for (const line of lines) seen.add(line);
    return true;
  });
}
