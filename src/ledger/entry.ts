import type { Step } from '../history/step.ts';
import type { Piece } from './selection.ts';

/** The pieces of the outline that tell of one step, in the order in which they are written. */
export interface Entry {
  readonly step: Step;
  /** It names the request that the step served. */
  readonly request: Piece | undefined;
  remark?: Piece;
  readonly line: Piece;
  output?: Piece;
  personsMessage?: Piece;
  /** One step among many of its program is less the point than the only one. This is 1 for the only one. */
  readonly rarity: number;
}
