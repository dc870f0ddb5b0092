import type { Message } from '../formats/format.ts';
import type { Kernels, Scan } from '../kernels/engines.ts';
import type { Passage } from '../report.ts';
import { boundary } from '../text/clip.ts';
import { RECALL_TOOL } from '../text/markers.ts';
import { placeName } from '../text/references.ts';
import { originalOf } from './originals.ts';

/** A passage is whole lines of up to this many characters. */
const PASSAGE = 800;
const SATURATION = 1.2;
/** What holding the query word for word is worth, beside its words. */
const PHRASE_WORTH = 10;

function* passagesOf(messages: readonly Message[]): Generator<Passage> {
  // Earlier recalls would only find themselves.
  let recalls = new Set<string | undefined>();
  for (const [message, { parts, role }] of messages.entries()) {
    if (role === 'model' && messages[message - 1]?.role !== 'model') recalls = new Set();
    for (const [index, part] of parts.entries()) {
      if (part.tool === RECALL_TOOL) recalls.add(part.id);
      if (part.kind === 'thinking' || (part.id !== undefined && recalls.has(part.id))) continue;
      const text = part.kind === 'media' && !part.media?.[0].text ? '' : originalOf(part);
      const place = placeName({ message, part: index });
      for (let start = 0; start < text.length; ) {
        const chunk = text.slice(start, boundary(text, start + PASSAGE));
        const gap = chunk.lastIndexOf('\n') > 0 ? chunk.lastIndexOf('\n') : chunk.lastIndexOf(' ');
        const length = start + chunk.length < text.length && gap > 0 ? gap + 1 : chunk.length;
        yield { reference: start ? `${place}@${start}` : place, message, text: chunk.slice(0, length) };
        start += length;
      }
    }
  }
}

function countsOf({ words, names }: Scan): Map<number, number> {
  const counts = new Map<number, number>();
  for (let i = 0; i < words.length; i += 2) counts.set(words[i], words[i + 1]);
  for (let i = 0; i < names.length; i += 3) counts.set(-names[i], 1);
  return counts;
}

/** The passages that match a query, best first by BM25. Of equal ones, the latest comes first. */
export function search(messages: readonly Message[], query: string, kernels: Kernels): Passage[] {
  const terms = countsOf(kernels.scan(query));
  const phrase = query.toLowerCase();
  const holders = new Map<number, number>();
  const found: { passage: Passage; counts: [number, number][]; hasPhrase: boolean }[] = [];
  let total = 0;
  for (const passage of passagesOf(messages)) {
    const counts = [...countsOf(kernels.scan(passage.text))].filter(([term]) => terms.has(term));
    const hasPhrase = passage.text.toLowerCase().includes(phrase);
    for (const [term] of counts) holders.set(term, (holders.get(term) ?? 0) + 1);
    if (counts.length || hasPhrase) found.push({ passage, counts, hasPhrase });
    total++;
  }
  const worth = ([term, count]: [number, number]): number =>
    (Math.log(1 + total / (holders.get(term) ?? 1)) * count) / (count + SATURATION);
  const ranked = found.reverse().map(({ passage, counts, hasPhrase }) => ({
    passage,
    score: counts.reduce((sum, entry) => sum + worth(entry), hasPhrase ? PHRASE_WORTH : 0),
  }));
  const seen = new Set<string>();
  return ranked
    .sort((a, b) => b.score - a.score)
    .map(({ passage }) => passage)
    .filter(({ text }) => seen.size < seen.add(text).size);
}
