// Loads the WASM module on first use and moves text into its memory (drawn in assembly/layout.ts).
import core from '#wasm-core';
import { decodeHex } from '../decode.ts';

export interface CoreExports {
  readonly memory: WebAssembly.Memory;
  readonly RESULTS: WebAssembly.Global;
  readonly TEXT: WebAssembly.Global;
  hash(length: number): bigint;
  minhash(length: number): void;
  scan(length: number, isAscii: boolean): number;
  agreeing(): number;
  dedupLines(length: number, strip: boolean, fold: boolean): number;
  sharedRuns(texts: number, longest: number, minLines: number): number;
  isUtf8(length: number): number;
}

const PAGE = 65_536;
const SLACK = 256;
/** WASM memory cannot shrink, so an instance that has grown past this is dropped after the call, and collected. */
const MOST_KEPT = 16 << 20;
const encoder = new TextEncoder();

export class Instance {
  readonly exports: CoreExports;
  readonly resultsAt: number;
  readonly textAt: number;
  hasVocabulary = false;
  #words = new Int32Array(0);
  #room = new Uint8Array(0);
  /** What memory holds now. Kernels often run back to back on one text, which is then encoded once. */
  #text = '';
  #length = 0;

  constructor(module: WebAssembly.Module) {
    this.exports = new WebAssembly.Instance(module).exports as unknown as CoreExports;
    this.resultsAt = this.exports.RESULTS.value;
    this.textAt = this.exports.TEXT.value;
  }

  /** All of memory. Growth empties every view, so read this again after each kernel. */
  get words(): Int32Array<ArrayBuffer> {
    if (this.#words.length === 0) this.#view();
    return this.#words;
  }

  #view(): void {
    const { buffer } = this.exports.memory;
    this.#words = new Int32Array(buffer);
    this.#room = new Uint8Array(buffer, this.textAt, buffer.byteLength - this.textAt - SLACK);
    if (buffer.byteLength > MOST_KEPT && current === this) current = undefined;
  }

  /** Makes room for `size` bytes of input, in place of the text. */
  claim(size: number): void {
    this.#text = '';
    this.#length = 0;
    if (this.#room.length === 0) this.#view();
    if (size <= this.#room.length) return;
    this.exports.memory.grow(Math.ceil((size - this.#room.length) / PAGE));
    this.#view();
  }

  /** Puts the text in memory and returns its length in bytes. Lone surrogates become U+FFFD. */
  write(text: string | Uint8Array): number {
    if (typeof text !== 'string') {
      this.claim(text.length);
      this.#room.set(text);
      return text.length;
    }
    if (text === this.#text) return this.#length;
    this.claim(text.length);
    let { read, written } = encoder.encodeInto(text, this.#room);
    if (read < text.length) {
      this.claim(written + 3 * (text.length - read));
      written += encoder.encodeInto(text.slice(read), this.#room.subarray(written)).written;
    }
    this.#text = text;
    this.#length = written;
    return written;
  }

  /** Call after a kernel that may have grown memory, if nothing else reads `words`. */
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
