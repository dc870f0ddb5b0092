/** `events` holds the log. `messages` holds the text of its messages, so that the history reads without the rest. */
export type ListName = 'events' | 'messages';

/** One atomic write. */
export interface StoreWrite {
  /** The state that this write was decided on. If the store holds another, nothing is written. */
  readonly expected: string | undefined;
  readonly state: string;
  /** Each list's new records, under their positions. A position is written once. */
  readonly records: readonly { readonly list: ListName; readonly position: number; readonly text: string }[];
  /** Idempotency keys, each with the position of the event that used it. */
  readonly keys: readonly { readonly key: string; readonly position: number }[];
}

/** Holds one conversation: two append-only lists of text, a table of keys, and one small record that changes. */
export interface ConversationStore {
  state(): Promise<string | undefined>;
  /** The records from `from` up to `to`, or fewer: it may stop once their lengths add up to `maxLength`. */
  read(list: ListName, from: number, to: number, maxLength: number): Promise<string[]>;
  findKey(key: string): Promise<number | undefined>;
  /** Writes all of it and resolves to true, or none of it. */
  write(write: StoreWrite): Promise<boolean>;
  clear(): Promise<void>;
  /** Called the moment that a delete is asked for. `clear` follows once the writes before it have landed. */
  willClear?(): void;
  /** Resolves once earlier writes are durable. A store whose writes already wait for that has none. */
  flush?(): Promise<void>;
  /**
   * A name that is different in each process. A lease from another process is then taken to be abandoned without waiting
   * for it to lapse, so set it only where one process at a time has the conversation open, or with `isRunning`.
   */
  readonly process?: string;
  /** Whether the other process of this name may still be at work. */
  isRunning?(process: string): boolean;
  /** Locks that are freed when their holder dies. With them, too, an abandoned lease need not lapse first. */
  readonly locks?: {
    hold<Result>(name: string, work: () => Promise<Result>): Promise<Result>;
    isHeld(name: string): Promise<boolean>;
  };
}
