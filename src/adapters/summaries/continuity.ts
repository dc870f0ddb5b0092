// A summary is of use only to later requests with the same history. Where the client drops or rewrites old messages as
// it goes, there are none, and so no summary is paid for.
import { Overlaps } from '../../state/overlaps.ts';
import type { CompactedCall } from '../compacting.ts';
import { STALE_SHARE } from './attempt.ts';
import { REQUESTS } from './sections.ts';

/** How often the client has changed old messages, and the size of its request when it last did. */
interface Changes {
  readonly count: number;
  readonly tokens: number;
}

export class Continuity {
  readonly #changes = new Overlaps<Changes>();

  /** Notes a request that was answered, and says whether the next are likely to go on from it. */
  note({ record, transcript: { messages }, report }: CompactedCall): boolean {
    const { settled } = record;
    const earlier = record.read(REQUESTS).filter(({ count }) => count >= settled / 2);
    record.write(REQUESTS, settled, true);

    const scope = `${record.owner} ${record.systemText}`;
    const before = this.#changes.find(scope, messages)?.value;
    const changes =
      before && earlier.length ? before : { count: before ? before.count + 1 : 0, tokens: report.tokensBefore };
    this.#changes.note(scope, messages, changes);
    // One change may be an edit. After more, the history must first have lasted for as long as a summary would.
    const isSteady = changes.count < 2 || report.tokensBefore - changes.tokens >= STALE_SHARE * report.tokensAfter;
    return isSteady && earlier.some(({ count }) => count < settled);
  }
}
