// The browser adapters have a limit on their size, which leaves no room for a general cache library.
interface Held<Value> {
  readonly value: Value;
  readonly size: number;
  readonly expires: number;
}

/** Values that expire, of a bounded total size. Those that were set longest ago make way. */
export class Recent<Value> {
  /** Oldest first. */
  readonly #held = new Map<string, Held<Value>>();
  readonly #lifetimeMs: number;
  #room: number;

  constructor(capacity: number, lifetimeMs: number) {
    this.#room = capacity;
    this.#lifetimeMs = lifetimeMs;
  }

  get(key: string): Value | undefined {
    const held = this.#held.get(key);
    return held && held.expires > Date.now() ? held.value : undefined;
  }

  set(key: string, value: Value, size = 1): void {
    this.#delete(key);
    this.#held.set(key, { value, size, expires: Date.now() + this.#lifetimeMs });
    this.#room -= size;
    for (const [oldest, { expires }] of this.#held) {
      if (this.#room >= 0 && expires > Date.now()) break;
      this.#delete(oldest);
    }
  }

  #delete(key: string): void {
    this.#room += this.#held.get(key)?.size ?? 0;
    this.#held.delete(key);
  }
}
