// OpenAI can store a response, and a later request can go on from it by id. The stored one has the hidden look-ups,
// and is refused until each has an answer. A stream also opens with the id of its first round, which some clients keep.
import { LRUCache } from 'lru-cache';
import type { Json } from '../../formats/format.ts';
import { readTranscript } from '../../formats/read.ts';
import { nameOf } from '../../formats/shape.ts';
import type { CompactedCall } from '../compacting.ts';
import type { Call } from '../send.ts';

const MAX_CHARACTERS = 1_000_000;

/** The last response of a turn, and the answers that it still waits for. */
interface Ending {
  readonly id: unknown;
  readonly answers: readonly Json[];
}

export class StoredResponses {
  readonly #endings = new LRUCache<string, Ending>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: (ending, key) => JSON.stringify(ending).length + 4 * key.length,
  });

  /** `ids` are those of a turn's responses, in order. */
  keep({ scope, options, body }: Call, ids: readonly unknown[], answers: readonly Json[]): void {
    if (options.format !== 'openai-responses' || body.store === false) return;
    const ending = structuredClone({ id: ids.at(-1), answers });
    for (const id of [ids[0], ending.id]) this.#endings.set(`${scope} ${id}`, ending);
  }

  /** The call, going on from the last response of the turn that it names, and with the answers that it owes. */
  resumed(call: CompactedCall): CompactedCall {
    const { scope, body, report } = call;
    const ending = this.#endings.get(`${scope} ${nameOf(body.previous_response_id)}`);
    if (!ending) return call;
    const given = readTranscript(body, report.format).messages.map(({ raw }) => raw);
    return {
      ...call,
      body: { ...body, previous_response_id: ending.id, input: [...ending.answers, ...given] },
      report: { ...report, sources: [...ending.answers.map(() => -1), ...report.sources] },
    };
  }
}
