import { dedupLines as dedupLinesInJs } from '../js/dedup-lines.ts';
import {
  type Deduped,
  type DedupOptions,
  type Kernels,
  type Scan,
  type SharedRun,
  SIGNATURE_LENGTH,
  splitScan,
} from '../kernels.ts';
import { type Source, stringOf } from '../text-handle.ts';
import { bm25 } from './bm25.ts';
import { hash } from './core.ts';
import { fullInstance } from './full.ts';
import type { Instance } from './instance.ts';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

function scan(text: Source): Scan {
  const wasm = fullInstance();
  const { address, byteLength } = wasm.place(text);
  const output = wasm.exports.scan(address, byteLength, byteLength === stringOf(text).length) / 4;
  const { words } = wasm;
  const at = wasm.resultsAt / 4;
  return splitScan(words.slice(output, output + words[at + 2]), words[at], words[at + 1]);
}

function minhash(text: Source | Uint8Array): Uint32Array {
  const wasm = fullInstance();
  const { address, byteLength } = wasm.place(text);
  wasm.exports.minhash(address, byteLength);
  const signature = new Uint32Array(SIGNATURE_LENGTH);
  signature.set(wasm.words.subarray(wasm.resultsAt / 4, wasm.resultsAt / 4 + SIGNATURE_LENGTH));
  return signature;
}

function jaccard(a: Uint32Array, b: Uint32Array): number {
  const wasm = fullInstance();
  wasm.claim(8 * SIGNATURE_LENGTH);
  wasm.words.set(a, wasm.inputAt / 4);
  wasm.words.set(b, wasm.inputAt / 4 + SIGNATURE_LENGTH);
  return wasm.exports.agreeing() / SIGNATURE_LENGTH;
}

/** A view of what the last line dedup wrote. */
export function dedupOutput({ words, resultsAt }: Instance, length: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(words.buffer, words[resultsAt / 4 + 4], length);
}

export function dedupResult<Text>({ words, resultsAt }: Instance, text: Text): Deduped<Text> {
  const at = resultsAt / 4;
  return { text, escapes: words[at], overwritten: words[at + 1], folded: words[at + 2] };
}

function dedupLines(text: string, { strip = true, fold = true }: DedupOptions = {}): Deduped {
  const wasm = fullInstance();
  const before = wasm.write(text);
  const length = wasm.exports.dedupLines(before, strip, fold);
  const sawRuns = wasm.words[wasm.resultsAt / 4 + 3] > 0;
  // UTF-8 cannot carry a lone surrogate, nor tell two apart.
  if ((length < before || sawRuns) && !text.isWellFormed()) return dedupLinesInJs(text, { strip, fold });
  return dedupResult(wasm, length === before ? text : decoder.decode(dedupOutput(wasm, length)));
}

function sharedRuns(texts: readonly Int32Array[], minLines: number): SharedRun[] {
  let size = texts.length + 1;
  let longest = 0;
  for (const lines of texts) {
    size += lines.length;
    longest = Math.max(longest, lines.length);
  }
  if (minLines > longest) return [];
  const wasm = fullInstance();
  wasm.claim(4 * size);
  const input = wasm.words.subarray(wasm.inputAt / 4);
  let next = texts.length + 1;
  texts.forEach((lines, text) => {
    input[text] = wasm.inputAt + 4 * next;
    input.set(lines, next);
    next += lines.length;
  });
  input[texts.length] = wasm.inputAt + 4 * next;

  const count = wasm.exports.sharedRuns(texts.length, longest, minLines);
  const { words } = wasm;
  const runs: SharedRun[] = [];
  for (let at = words[wasm.resultsAt / 4] / 4; runs.length < count; at += 5) {
    runs.push({
      text: words[at],
      line: words[at + 1],
      length: words[at + 2],
      laterText: words[at + 3],
      laterLine: words[at + 4],
    });
  }
  return runs.sort((a, b) => a.text - b.text);
}

export const wasmKernels: Kernels = { name: 'wasm', hash, minhash, jaccard, scan, bm25, dedupLines, sharedRuns };
