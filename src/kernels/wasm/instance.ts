// Loads the WASM module on first use and moves text into its memory (drawn in assembly/layout.ts).
import core from '#wasm-core';
import { decodeHex } from '../decode.ts';
import { type Place, type Source, TextHandle } from '../text-handle.ts';

export interface CoreExports {
  readonly memory: WebAssembly.Memory;
  readonly RESULTS: WebAssembly.Global;
  readonly RESIDENT: WebAssembly.Global;
  readonly INPUT: WebAssembly.Global;
  hash(text: number, length: number): bigint;
}

const PAGE = 65_536;
const SLACK = 256;
/** WASM memory cannot shrink, so an instance that has grown past this is dropped after the call, and collected. */
const MOST_KEPT = 16 << 20;
/** A longer text would push most others out, and is copied anew for each kernel. */
const LONGEST_RESIDENT = 1 << 18;
/** Up to this length, a loop is quicker than a call of the encoder. */
const SHORT_TEXT = 64;
/** What a kernel may write after a text. */
const GAP = 4;
const encoder = new TextEncoder();
let generations = 0;

export class Instance {
  readonly exports: CoreExports;
  readonly resultsAt: number;
  readonly inputAt: number;
  hasVocabulary = false;
  #words = new Int32Array(0);
  #bytes = new Uint8Array(0);
  #input = new Uint8Array(0);
  #nextResident = 0;
  /** A handle's place is good as long as its generation is this one. */
  #generation = 0;

  constructor(module: WebAssembly.Module) {
    this.exports = new WebAssembly.Instance(module).exports as unknown as CoreExports;
    this.resultsAt = this.exports.RESULTS.value;
    this.inputAt = this.exports.INPUT.value;
    this.evictResidents();
  }

  /** All of memory. Growth empties every view, so read this again after each kernel. */
  get words(): Int32Array<ArrayBuffer> {
    this.settle();
    return this.#words;
  }

  #view(): void {
    const { buffer } = this.exports.memory;
    this.#words = new Int32Array(buffer);
    this.#bytes = new Uint8Array(buffer);
    this.#input = this.#bytes.subarray(this.inputAt, -SLACK);
    if (buffer.byteLength > MOST_KEPT && current === this) current = undefined;
  }

  /** Grows memory to hold `size` bytes at INPUT. */
  claim(size: number): void {
    this.settle();
    if (size <= this.#input.length) return;
    this.exports.memory.grow(Math.ceil((size - this.#input.length) / PAGE));
    this.#view();
  }

  /** Whether the text was short and all ASCII, and so has been copied. */
  #copiedShort(text: string, address: number): boolean {
    if (text.length > SHORT_TEXT) return false;
    const bytes = this.#bytes;
    let bits = 0;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      bytes[address + at] = code;
      bits |= code;
    }
    return bits < 0x80;
  }

  /** Puts the text at INPUT and returns its length in bytes. Lone surrogates become U+FFFD. */
  write(text: string | Uint8Array): number {
    this.claim(text.length);
    if (typeof text !== 'string') {
      this.#input.set(text);
      return text.length;
    }
    if (this.#copiedShort(text, this.inputAt)) return text.length;
    let { read, written } = encoder.encodeInto(text, this.#input);
    if (read < text.length) {
      this.claim(written + 3 * (text.length - read));
      written += encoder.encodeInto(text.slice(read), this.#input.subarray(written)).written;
    }
    return written;
  }

  /** Where a text is in memory. One with a handle is copied there once, and again only if others have pushed it out. */
  place(text: Source | Uint8Array): Place {
    if (!(text instanceof TextHandle)) return { address: this.inputAt, byteLength: this.write(text) };
    if (text.generation === this.#generation) return text;
    const { value } = text;
    if (value.length > LONGEST_RESIDENT) return this.place(value);
    this.settle();
    if (this.#nextResident + 3 * value.length + GAP > this.inputAt) this.evictResidents();
    const address = this.#nextResident;
    text.byteLength = this.#copiedShort(value, address)
      ? value.length
      : encoder.encodeInto(value, this.#bytes.subarray(address)).written;
    text.address = address;
    text.generation = this.#generation;
    this.#nextResident += text.byteLength + GAP;
    return text;
  }

  evictResidents(): void {
    this.#generation = ++generations;
    this.#nextResident = this.exports.RESIDENT.value;
  }

  /** Renews the views if a kernel has grown memory. */
  settle(): void {
    if (this.#words.length === 0) this.#view();
  }
}

/** A compiled module, or its bytes in hexadecimal. */
let source = core;
let compiled: WebAssembly.Module | undefined;
let current: Instance | undefined;
let loads: boolean | undefined;

export function switchTo(module: typeof source): void {
  if (module === source) return;
  source = module;
  compiled = current = undefined;
}

export function instance(): Instance {
  compiled ??= typeof source === 'string' ? new WebAssembly.Module(decodeHex(source)) : source;
  current ??= new Instance(compiled);
  return current;
}

/** False under a Content-Security-Policy that forbids WASM, and in a runtime without it or without SIMD. */
export function wasmLoads(): boolean {
  if (loads === undefined) {
    try {
      instance();
      loads = true;
    } catch {
      loads = false;
    }
  }
  return loads;
}
