import type { Counter } from '../counting/counter.ts';
import type { Kernels, Scan } from '../kernels/engines.ts';
import { TextHandle } from '../kernels/text-handle.ts';

export interface Instruments {
  readonly counter: Counter;
  readonly kernels: Kernels;
}

/** A string with its measurements, each taken once, when it is first needed. */
export class Text extends TextHandle {
  readonly #instruments: Instruments;
  #tokens = -1;
  #digest: bigint | undefined;
  #scan: Scan | undefined;
  #signature: Uint32Array | undefined;

  constructor(value: string, instruments: Instruments) {
    super(value);
    this.#instruments = instruments;
  }

  get tokens(): number {
    if (this.#tokens < 0) this.#tokens = this.#instruments.counter.text(this);
    return this.#tokens;
  }

  get digest(): bigint {
    this.#digest ??= this.#instruments.kernels.hash(this);
    return this.#digest;
  }

  get scan(): Scan {
    this.#scan ??= this.#instruments.kernels.scan(this);
    return this.#scan;
  }

  get signature(): Uint32Array {
    this.#signature ??= this.#instruments.kernels.minhash(this);
    return this.#signature;
  }

  /** Another string under the same instruments, or this one if it is the same. */
  with(value: string): Text {
    return value === this.value ? this : new Text(value, this.#instruments);
  }
}

/** A further measurement that is taken once for each text, since every cut asks about the texts that the last one kept. */
export function perText<Value>(measure: (text: string) => Value): (text: Text) => Value {
  const known = new WeakMap<Text, Value>();
  return (text) => {
    const value = known.get(text) ?? measure(text.value);
    known.set(text, value);
    return value;
  };
}
