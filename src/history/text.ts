import type { Counter } from '../counting/counter.ts';
import type { Kernels, Scan } from '../kernels/engines.ts';

export interface Instruments {
  readonly counter: Counter;
  readonly kernels: Kernels;
}

/** A string with its measurements, each taken once, when it is first needed. */
export class Text {
  readonly value: string;
  readonly #instruments: Instruments;
  #tokens = -1;
  #digest: bigint | undefined;
  #scan: Scan | undefined;
  #signature: Uint32Array | undefined;

  constructor(value: string, instruments: Instruments) {
    this.value = value;
    this.#instruments = instruments;
  }

  get tokens(): number {
    if (this.#tokens < 0) this.#tokens = this.#instruments.counter.text(this.value);
    return this.#tokens;
  }

  get digest(): bigint {
    this.#digest ??= this.#instruments.kernels.hash(this.value);
    return this.#digest;
  }

  get scan(): Scan {
    this.#scan ??= this.#instruments.kernels.scan(this.value);
    return this.#scan;
  }

  get signature(): Uint32Array {
    this.#signature ??= this.#instruments.kernels.minhash(this.value);
    return this.#signature;
  }

  /** Another string under the same instruments, or this one if it is the same. */
  with(value: string): Text {
    return value === this.value ? this : new Text(value, this.#instruments);
  }
}
