import { RECALL_TOOL } from '../text/markers.ts';
import { callTitle } from './call-title.ts';
import { type Step, toldStep } from './step.ts';

/** A call of the recall tool that an adapter answered, and that the caller's history therefore lacks. */
export interface LookUp {
  /** How many messages the history had. */
  readonly at: number;
  readonly query: string;
  /** The messages that the answer quoted. */
  readonly found: readonly number[];
}

/** A look-up as a step. Its reference leads to the first thing that it found. */
export function stepOfLookUp({ at, query, found }: LookUp, asked: string): Step {
  const action = { kind: 'call', tool: RECALL_TOOL, subject: RECALL_TOOL, input: { query } } as const;
  const places = found.slice(0, 6).map((message) => `m${message}`);
  const outcome = places.length ? `quoted ${places.join(', ')}` : 'found nothing';
  const title = callTitle([action]);
  return toldStep({ message: at - 1, asked, said: '', reference: places[0] ?? `m${at}`, title }, action, '', outcome);
}
