// Running sums of a history's sizes. They need each text counted, and nothing else of it.
import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Text } from '../history/text.ts';
import type { Unit } from '../history/units.ts';
import { MIN_REPEAT } from '../passes/tuning.ts';
import { type Job, textOf } from './job.ts';

export class Sums {
  /** The tokens of all messages, without what the host has added at the very end. It may not send that again. */
  total = 0;
  /** The tokens that no cut removes: of the system messages before the first request, and of pins. */
  system = 0;
  pinned = 0;
  /** The tokens of the person's own text. */
  personal = 0;
  #passing = 0;
  #hasRequest = false;
  /** The long results since the last cut. A repeat of one arrives as a short reference. */
  readonly #results = new Set<bigint>();

  add(job: Job, unit: Unit): void {
    const { counter } = job.context;
    for (let message = unit.start; message < unit.end; message++) {
      const { role, parts } = job.transcript.messages[message];
      for (const [index, part] of parts.entries()) {
        const text = textOf(job, message, index);
        const isRepeat = part.kind === 'result' && this.#isRepeat(job, text);
        const tokens = (isRepeat ? 0 : text.tokens) + counter.media(part.media) + counter.extra(part);
        const framed = tokens + (index ? 0 : FRAME_TOKENS);
        const voice = role === 'user' && part.kind !== 'result' ? (job.voiceOf.get(part) ?? 'person') : undefined;
        const isLeading = part.kind === 'system' && !this.#hasRequest;
        this.#passing += framed;
        if (voice !== 'host' && (part.kind !== 'system' || isLeading)) {
          this.total += this.#passing;
          this.#passing = 0;
        }
        if (isLeading) this.system += framed;
        else if (job.pinned.has(part)) this.pinned += framed;
        else if (voice === 'person' && part.kind === 'user') this.personal += framed;
      }
    }
    this.#hasRequest ||= unit.kind === 'user';
  }

  /** After a cut, a result that comes again is sent whole. */
  forgetResults(): void {
    this.#results.clear();
  }

  #isRepeat({ context }: Job, text: Text): boolean {
    if (text.value.length < MIN_REPEAT || context.bindsThinking || !context.runs('exact-repeats')) return false;
    if (this.#results.has(text.digest)) return true;
    this.#results.add(text.digest);
    return false;
  }
}
