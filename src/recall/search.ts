// Ranks the chunks of a history for a query: BM25 over each chunk's terms and those of the call that produced it.

import { isSameFile } from '../history/pins.ts';
import { presence, rarity } from '../text/bm25.ts';
import { chunkEnds } from './chunks.ts';
import { SEARCH } from './search-tuning.ts';
import { type Source, shareFile } from './sources.ts';
import { Vocabulary } from './terms.ts';

export interface Hit {
  readonly source: Source;
  /** Where each chunk of the source ends, and which of them this is. */
  readonly ends: readonly number[];
  readonly chunk: number;
  readonly text: string;
  score: number;
}

/** In a call's arguments and in JSON results, line breaks are escaped and would stick to the next word. */
const unescaped = (text: string): string => text.replace(/\\[nrt]/g, '\n');

/** How often a text has each of the wanted terms. */
function countsOf(terms: readonly string[], wanted: ReadonlySet<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const term of terms) if (wanted.has(term)) counts.set(term, (counts.get(term) ?? 0) + 1);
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

const weightOf = ({ kind }: Source): number => (kind === 'user' || kind === 'assistant' ? SEARCH.saidWeight : 1);

function scoreChunks(sources: readonly Source[], query: string): Hit[] {
  const vocabulary = new Vocabulary();
  const wanted = new Set(vocabulary.termsOf(query).slice(0, SEARCH.mostQueryTerms));
  const phrase = query.toLowerCase();
  const holders = new Map<string, number>();
  const found = [];
  let chunks = 0;
  let totalLength = 0;
  for (const source of sources) {
    const inCall = countsOf(vocabulary.termsOf(source.call ?? ''), wanted);
    const asked = askedFor(source, query);
    const ends = chunkEnds(source.text, SEARCH.chunkLength);
    for (const [chunk, end] of ends.entries()) {
      const text = source.text.slice(ends[chunk - 1] ?? 0, end);
      const terms = vocabulary.termsOf(unescaped(text));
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

  const weights = [...wanted].map((term) => ({ term, weight: rarity(holders.get(term) ?? 0, chunks) }));
  const phraseScore = SEARCH.phraseWeight * weights.reduce((sum, { weight }) => sum + weight, 1);
  return found.map(({ hit, counts, inCall, phrases, length }) => {
    const relativeLength = Math.max(0.5, (length * chunks) / (totalLength || 1));
    let score = phrases * phraseScore;
    for (const { term, weight } of weights) {
      const own = presence(counts.get(term) ?? 0, relativeLength);
      score += weight * Math.max(own, inCall.has(term) ? SEARCH.callCredit : 0);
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
        own >= SEARCH.versionShare * older.own &&
        lines.some((line) => line.length > 12 && older.lines.includes(line))
      ) {
        hit.score = Math.max(hit.score, older.hit.score);
      }
    }
  }
}

/** The chunks that match a query, best first and without copies. Of equal ones, the latest comes first. */
export function search(sources: readonly Source[], query: string): Hit[] {
  const hits = scoreChunks(sources, query).sort(byScore).slice(0, SEARCH.shortlist);
  putCurrentFirst(hits);
  const seen = new Set<string>();
  return hits.sort(byScore).filter(({ text, score }) => {
    const lines = linesOf(text);
    const isCopy =
      lines.length > 0 && lines.filter((line) => seen.has(line)).length > SEARCH.copiedShare * lines.length;
    if (isCopy || score < SEARCH.leastShare * hits[0].score) return false;
    for (const line of lines) seen.add(line);
    return true;
  });
}
