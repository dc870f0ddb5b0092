// A conversation that comes back after its cache has expired is cut at once, with whatever summary there is. So a
// server has one written shortly before the expiry, which is the last moment at which the history is cheap to read.
import type { ConversationRecord } from '../../state/record.ts';

/** Each timer holds on to a whole request. */
const MOST_WAITING = 32;
/** The share of the cache's lifetime after which the summary is asked for. */
const WAIT_SHARE = 0.9;

export class IdleTimers {
  /** By the mark of each conversation, oldest first. */
  readonly #timers = new Map<string, ReturnType<typeof setTimeout>>();

  /** The conversation has gone on, so it is not idle. */
  cancel(record: ConversationRecord): void {
    for (const mark of this.#timers.keys()) if (record.follows(mark)) this.#stop(mark);
  }

  /** Runs `work` shortly before a cache that was written at `sentAt` expires, unless the conversation goes on. */
  start(record: ConversationRecord, sentAt: number, lifetimeMs: number, work: () => void): void {
    const { mark } = record;
    this.cancel(record);
    const [oldest] = this.#timers.keys();
    if (this.#timers.size >= MOST_WAITING) this.#stop(oldest);
    const fire = (): void => {
      this.#timers.delete(mark);
      // On a computer that has slept, the timer comes too late.
      if (Date.now() < sentAt + lifetimeMs) work();
    };
    const timer = setTimeout(fire, sentAt + WAIT_SHARE * lifetimeMs - Date.now());
    // It must not keep the process from ending.
    timer.unref?.();
    this.#timers.set(mark, timer);
  }

  #stop(mark: string): void {
    clearTimeout(this.#timers.get(mark));
    this.#timers.delete(mark);
  }
}
