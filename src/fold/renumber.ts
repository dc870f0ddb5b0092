// Where one message of a request holds several turns, the fold works on its pieces. Callers count whole messages, so
// the indices in their options and in our reports are translated here.
import type { Json, Transcript } from '../formats/format.ts';
import type { CompactOptions } from '../options.ts';
import type { Compacted, MessageScore } from '../report.ts';

export function optionsForPieces({ split }: Transcript, options: CompactOptions): CompactOptions {
  if (!split) return options;
  const { origins, originals } = split;
  const { pin, since, cutAt } = options;
  const piecesIn = (count: number): number => origins.filter((origin) => origin < count).length;
  const pins = new Set(options.pins);
  return {
    ...options,
    pins: origins.flatMap((origin, piece) => (pins.has(origin) ? piece : [])),
    since: since && piecesIn(since),
    cutAt: cutAt?.filter((count) => count <= originals.length).map(piecesIn),
    pin: pin && ((piece) => pin({ ...piece, index: origins[piece.index], message: originals[origins[piece.index]] })),
  };
}

export function renumberReport(
  { split, listKey }: Transcript,
  { body, report }: Compacted<unknown>,
): Compacted<unknown> {
  if (!split) return { body, report };
  const { origins } = split;
  const whole = (pieces: readonly number[]): number[] => [...new Set(pieces.map((piece) => origins[piece]))];
  const messages = (listKey ? (body as Json)[listKey] : body) as Json[];
  return {
    body,
    report: {
      ...report,
      edits: report.edits.map((edit) => ({
        ...edit,
        message: origins[edit.message],
        path: `${listKey}[${origins[edit.message]}]`,
      })),
      cuts: whole(report.cuts.map((count) => count - 1)).map((index) => index + 1),
      sources: messages.map(split.sourceOf),
      recalled: whole(report.recalled),
      unanswered: whole(report.unanswered),
    },
  };
}

/** Each piece keeps a score of its own, under the index of its message. */
export function renumberScores({ split }: Transcript, scores: MessageScore[]): MessageScore[] {
  return split ? scores.map((score) => ({ ...score, message: split.origins[score.message] })) : scores;
}
