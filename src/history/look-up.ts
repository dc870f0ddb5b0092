/** A call of the recall tool that an adapter answered, and that the caller's history therefore does not show. */
export interface LookUp {
  /** How many messages the request had. Only a cut at a later point may read this look-up. */
  readonly at: number;
  readonly query: string;
  /** The messages that the answer quoted. */
  readonly found: readonly number[];
}
