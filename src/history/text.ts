import type { Counter } from '../counting/counter.ts';
import type { Kernels, Scan } from '../kernels/engines.ts';
import { TextHandle } from '../kernels/text-handle.ts';

export interface Instruments {
  readonly counter: Counter;
  readonly kernels: Kernels;
}

/** A string with its measurements, each taken once, when it is first needed. */
export class Text extends TextHandle {
  readonly #counter: Counter;
  readonly #kernels: Kernels;
  #tokens = -1;
  #digest: bigint | undefined;
  #scan: Scan | undefined;
  #signature: Uint32Array | undefined;

  /** A text outlives its request in the fold's cache, so it keeps the two instruments and nothing else of a context. */
  constructor(value: string, { counter, kernels }: Instruments) {
    super(value);
    this.#counter = counter;
    this.#kernels = kernels;
  }

  get tokens(): number {
    if (this.#tokens < 0) this.#tokens = this.#counter.text(this);
    return this.#tokens;
  }

  get digest(): bigint {
    this.#digest ??= this.#kernels.hash(this);
    return this.#digest;
  }

  get scan(): Scan {
    this.#scan ??= this.#kernels.scan(this);
    return this.#scan;
  }

  get signature(): Uint32Array {
    this.#signature ??= this.#kernels.minhash(this);
    return this.#signature;
  }

  /** Another string under the same instruments, or this one if it is the same. */
  with(value: string): Text {
    return value === this.value ? this : new Text(value, { counter: this.#counter, kernels: this.#kernels });
  }
}

/** A further measurement that is taken once for each text, since every cut asks about the texts that the last one kept. */
export function perText<Value>(measure: (text: string) => Value): (text: Text) => Value {
  const known = new WeakMap<Text, Value>();
  return (text) => {
    let value = known.get(text);
    if (value === undefined) {
      value = measure(text.value);
      known.set(text, value);
    }
    return value;
  };
}
