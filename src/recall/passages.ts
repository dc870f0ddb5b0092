// Turns a search's hits into passages for a model to read: labelled, with their surroundings, within a limit.
import type { Passage } from '../report.ts';
import { placeName } from '../text/references.ts';
import type { Hit } from './search.ts';
import { SEARCH } from './search-tuning.ts';
import { type Source, shareFile } from './sources.ts';

/** A range of a source's text. */
interface Extract {
  readonly source: Source;
  readonly start: number;
  readonly end: number;
}

export interface LabelledPassage extends Passage {
  /** The line that stands above the text: its reference, and where it came from. */
  readonly label: string;
}

export const written = (passages: readonly LabelledPassage[]): string =>
  passages.map(({ label, text }) => `${label}\n${text}`).join('\n\n');

function labelled({ source, start, end }: Extract, sources: readonly Source[]): LabelledPassage {
  const { message, part, kind, call, failed, text, attachment } = source;
  const reference = placeName({ message, part }) + (start ? `@${start}` : '');
  const origin = call ? `${failed ? 'failed ' : ''}${kind} of ${call}` : kind;
  const change = source.files.length
    ? sources.findLast((later) => later.changes && later.message > message && shareFile(later, source))
    : undefined;
  const remarks = [
    origin,
    end < text.length && 'the ref reads on',
    attachment >= 0 && `it came with an attachment, under ref ${placeName({ message, part: attachment })}`,
    change && `the file was changed later, last in m${change.message}`,
  ];
  return {
    reference,
    message,
    text: text.slice(start, end),
    label: `[ref ${reference}] (${remarks.filter(Boolean).join('; ')})`,
  };
}

/** The list with one more extract. Any that it touches become one with it, in the place of the first. */
function including(extracts: readonly Extract[], added: Extract): Extract[] {
  const touched = extracts.filter(
    ({ source, start, end }) => source === added.source && start <= added.end && end >= added.start,
  );
  const all = [added, ...touched];
  const merged = {
    source: added.source,
    start: Math.min(...all.map(({ start }) => start)),
    end: Math.max(...all.map(({ end }) => end)),
  };
  if (!touched.length) return [...extracts, merged];
  return extracts.flatMap((extract) =>
    extract === touched[0] ? [merged] : touched.includes(extract) ? [] : [extract],
  );
}

const chunkOf = ({ source, ends }: Hit, chunk: number): Extract[] =>
  chunk in ends ? [{ source, start: ends[chunk - 1] ?? 0, end: ends[chunk] }] : [];

function surroundings(hit: Hit, sources: readonly Source[]): Extract[] {
  const { kind } = hit.source;
  const other = sources[sources.indexOf(hit.source) + (kind === 'assistant' ? -1 : 1)];
  const belongs = other?.kind === { user: 'assistant', assistant: 'user', call: 'result' }[kind as string];
  const turn =
    other && belongs && other.text.length <= SEARCH.shortTurn
      ? [{ source: other, start: 0, end: other.text.length }]
      : [];
  return [...chunkOf(hit, hit.chunk + 1), ...chunkOf(hit, hit.chunk - 1), ...turn];
}

/** The best hit, and then as many of the others and of their surroundings as `fits` allows. */
export function passagesFor(
  hits: readonly Hit[],
  sources: readonly Source[],
  fits: (text: string) => boolean,
): LabelledPassage[] {
  const own = hits.slice(0, SEARCH.mostHits).flatMap((hit) => chunkOf(hit, hit.chunk));
  const around = hits.slice(0, SEARCH.widenedHits).flatMap((hit) => surroundings(hit, sources));
  const label = (list: readonly Extract[]): LabelledPassage[] => list.map((extract) => labelled(extract, sources));
  let extracts = own.slice(0, 1);
  for (const extract of [...own.slice(1), ...around]) {
    const more = including(extracts, extract);
    if (fits(written(label(more)))) extracts = more;
  }
  return label(extracts);
}
