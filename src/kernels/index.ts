// `contextfold/kernels`: the hot loops on their own. Nothing here needs freeing, and no vocabulary is loaded.
import { ContextfoldError } from '../errors.ts';
import { checkUtf8, decodeUtf8, dedupBytes } from './bytes.ts';
import { kernelsFor, smallKernelsFor } from './engines.ts';
import type { EngineName } from './kernels.ts';
import { type Deduped, type DedupOptions, type Kernels, type SharedRun, SIGNATURE_LENGTH } from './kernels.ts';

export { ContextfoldError } from '../errors.ts';
export type { Deduped, DedupOptions, EngineName, SharedRun };

export interface KernelOptions {
  /** `wasm` by default, with `js` taking over where WASM cannot load. The results are the same. */
  readonly engine?: EngineName;
}

export interface SharedRunOptions extends KernelOptions {
  /** The fewest non-blank lines that make a run. 3 by default. */
  readonly minLines?: number;
}

/** A string, or its UTF-8. */
export type KernelText = string | Uint8Array;

function checkText(text: unknown, path = 'text'): KernelText {
  if (typeof text === 'string' || text instanceof Uint8Array) return text;
  const message = `expected a string or a Uint8Array but received ${typeof text}`;
  throw new ContextfoldError('invalid_request', message, { path });
}

function checkSignature(signature: unknown, path: string): Uint32Array {
  if (signature instanceof Uint32Array && signature.length === SIGNATURE_LENGTH) return signature;
  throw new ContextfoldError('invalid_request', `expected a Uint32Array of ${SIGNATURE_LENGTH} from minhash`, { path });
}

const badOption = (path: string, message: string): ContextfoldError =>
  new ContextfoldError('invalid_option', message, { path });

/** Checked by hand: a schema would cost more than hashing a short text, and triple the size of this entry. */
function engineOf(options: KernelOptions | undefined, ...otherNames: string[]): EngineName {
  if (options === undefined) return 'wasm';
  if (typeof options !== 'object' || options === null) throw badOption('options', 'expected an object');
  for (const name in options)
    if (name !== 'engine' && !otherNames.includes(name)) throw badOption(name, 'no such option');
  const { engine = 'wasm' } = options;
  if (engine !== 'wasm' && engine !== 'js') throw badOption('engine', 'expected "wasm" or "js"');
  return engine;
}

const chosen = (options: KernelOptions | undefined, ...otherNames: string[]): Kernels =>
  kernelsFor(engineOf(options, ...otherNames));

/** The engine that runs for these options. */
export function activeEngine(options?: KernelOptions): EngineName {
  return chosen(options).name;
}

/** XXH64 of any bytes, or of a string's UTF-8, with seed 0. It is quick, not cryptographic. */
export function hash(text: KernelText, options?: KernelOptions): bigint {
  // The lite adapters call this, and must not come to hold every kernel for it.
  return smallKernelsFor(engineOf(options)).hash(checkText(text));
}

/** A signature of 128 values for the text's three-word shingles. Compare two with `jaccard`. */
export function minhash(text: KernelText, options?: KernelOptions): Uint32Array {
  const kernels = chosen(options);
  if (text instanceof Uint8Array) checkUtf8(kernels, text);
  return kernels.minhash(checkText(text));
}

/** Estimates the share of shingles that two texts have in common, with a standard error of at most 0.045. */
export function jaccard(a: Uint32Array, b: Uint32Array, options?: KernelOptions): number {
  return chosen(options).jaccard(checkSignature(a, 'a'), checkSignature(b, 'b'));
}

/** Strips escape sequences and overwritten progress lines, and folds three or more equal lines into one and a count. */
export function dedupLines(text: string, options?: DedupOptions & KernelOptions): Deduped;
/** Given bytes it returns bytes: the same array, if nothing changed. */
export function dedupLines(text: Uint8Array, options?: DedupOptions & KernelOptions): Deduped<Uint8Array>;
export function dedupLines(text: KernelText, options?: DedupOptions & KernelOptions): Deduped<KernelText> {
  const kernels = chosen(options, 'strip', 'fold');
  for (const name of ['strip', 'fold'] as const) {
    if (options?.[name] !== undefined && typeof options[name] !== 'boolean')
      throw badOption(name, 'expected a boolean');
  }
  const checked = checkText(text);
  return typeof checked === 'string' ? kernels.dedupLines(checked, options) : dedupBytes(kernels, checked, options);
}

/** For each text, the runs of whole lines that a later text repeats exactly, line ends aside. The latest is preferred. */
export function sharedRuns(texts: readonly KernelText[], options?: SharedRunOptions): SharedRun[] {
  const kernels = chosen(options, 'minLines');
  const { minLines = 3 } = options ?? {};
  if (!Number.isInteger(minLines) || minLines < 1) throw badOption('minLines', 'expected a whole number from 1 up');
  if (!Array.isArray(texts)) throw new ContextfoldError('invalid_request', 'expected an array', { path: 'texts' });

  // Each distinct line gets a number of its own, so no hash collision can pass for a match.
  const numbers = new Map<string, number>();
  const numberOf = (line: string): number => {
    if (!line.trim()) return 0;
    if (!numbers.has(line)) numbers.set(line, numbers.size + 1);
    return numbers.get(line) as number;
  };
  const numbered = Array.from(texts, (text, index) => {
    const path = `texts[${index}]`;
    const checked = checkText(text, path);
    const lines = (typeof checked === 'string' ? checked : decodeUtf8(checked, path)).split(/\r?\n/);
    if (lines.at(-1) === '') lines.pop();
    return Int32Array.from(lines.map(numberOf));
  });
  return kernels.sharedRuns(numbered, minLines);
}
