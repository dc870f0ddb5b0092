// Estimates o200k_base tokens without the vocabulary, erring a little high. It splits ASCII into the same pieces as the
// real pre-tokenizer, each at least one token, and adds for whatever looks unlike a common token. Other characters
// cost what their script does. It is plain JavaScript in whole numbers, so every engine and runtime agrees.

import { decodeBase64 } from '../kernels/decode.ts';
import { smallKernelsFor } from '../kernels/engines.ts';
import { stringOf } from '../kernels/text-handle.ts';
import encodedSketch from './generated/sketch.ts';
import { scriptCosts } from './script-costs.ts';
import { SKETCH_BYTES, symbolBit, withLetter, withSymbol } from './sketch.ts';
import type { Tokenizer } from './tokenizer.ts';

// In hundredths of a token, from a least-squares fit to code, logs, JSON, encoded data and 90 languages.
const TOKEN = 100;
const UNFAMILIAR_LETTER = 56;
const INNER_CAPITAL = 5;
const LATE_LETTER = 3;
const VERY_LATE_LETTER = 20;
const NEW_SYMBOL_TOKEN = 110;
const RULED_SYMBOL = 4;
const REPEATED_SYMBOL = 30;
const SPACE_BEFORE_WIDE = 30;

// Kinds of character, in the order of PATTERNS. Lower case is 1, so `kind <= UPPER` is any letter.
const UPPER = 2;
const DIGIT = 3;
const SYMBOL = 4;
const SPACE = 5;
const NEWLINE = 6;
const CONTROL = 7;
const WIDE = 8;
const END = 9;

const ascii = (valueFor: (character: string) => number): Uint8Array =>
  Uint8Array.from({ length: 128 }, (_, code) => valueFor(String.fromCharCode(code)));
const PATTERNS = [/[a-z]/, /[A-Z]/, /\d/, /[!-~]/, /[ \t]/, /[\r\n]/];
const KINDS = ascii((character) => PATTERNS.findIndex((pattern) => pattern.test(character)) + 1 || CONTROL);
/** What a character adds by leading a word. The vocabulary has most words with a space, and many with a dot. */
const LEAD_COSTS = ascii((lead) => (lead === ' ' ? 0 : "._(\t\\'".includes(lead) ? 10 : '-/'.includes(lead) ? 40 : 85));
const REPEAT_COSTS = ascii((symbol) => ('-=*#._'.includes(symbol) ? RULED_SYMBOL : REPEATED_SYMBOL));
const sketch = decodeBase64(encodedSketch, new Uint8Array(SKETCH_BYTES));
const wideCosts = scriptCosts();

const isFamiliar = (bit: number): boolean => ((sketch[bit >> 3] >> (bit & 7)) & 1) === 1;

function kindAt(text: string, at: number): number {
  if (at >= text.length) return END;
  const code = text.charCodeAt(at);
  return code < 128 ? KINDS[code] : WIDE;
}

/** Each of the `add…` functions prices the piece at `start` into this, and returns where the piece ends. */
let cost = 0;

function addWord(text: string, start: number): number {
  let letters = withLetter(0, text.charCodeAt(start));
  let previous = kindAt(text, start);
  let extra = 0;
  let at = start + 1;
  for (let kind = kindAt(text, at); kind <= previous; kind = kindAt(text, ++at)) {
    letters = withLetter(letters, text.charCodeAt(at));
    if (!isFamiliar(letters)) extra += UNFAMILIAR_LETTER;
    if (kind === UPPER) extra += INNER_CAPITAL;
    if (at - start >= 4) extra += at - start >= 12 ? VERY_LATE_LETTER : LATE_LETTER;
    previous = kind;
  }
  cost += TOKEN + extra;
  return at;
}

function addSymbols(text: string, start: number): number {
  let hash = withSymbol(0, text.charCodeAt(start));
  let at = start + 1;
  cost += TOKEN;
  for (; kindAt(text, at) === SYMBOL; at++) {
    const code = text.charCodeAt(at);
    if (at - start >= 2 && code === text.charCodeAt(at - 1) && code === text.charCodeAt(at - 2)) {
      cost += REPEAT_COSTS[code];
      continue;
    }
    hash = withSymbol(hash, code);
    if (isFamiliar(symbolBit(hash))) continue;
    cost += NEW_SYMBOL_TOKEN;
    hash = withSymbol(0, code);
  }
  // Up to two line ends join the last token.
  for (const limit = at + 2; at < limit && kindAt(text, at) === NEWLINE; ) at++;
  return at;
}

function addWhiteSpace(text: string, start: number): number {
  let at = start;
  let afterNewline = 0;
  for (let kind = kindAt(text, at); kind === SPACE || kind === NEWLINE; kind = kindAt(text, ++at)) {
    if (kind === NEWLINE) afterNewline = at + 1;
  }
  const end = afterNewline || (at < text.length && at - start > 1 ? at - 1 : at);
  cost += TOKEN;
  // A token holds up to 128 blanks but only 16 tabs or line feeds, and few mixtures.
  for (at = start + 1; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code !== text.charCodeAt(at - 1)) cost += at - start > 2 ? 40 : 0;
    else cost += code === 32 ? 1 : 6;
  }
  return end;
}

function addPiece(text: string, start: number): number {
  const code = text.charCodeAt(start);
  const kind = kindAt(text, start);
  if (kind <= UPPER) return addWord(text, start);
  if (kind >= CONTROL) {
    cost += kind === WIDE ? wideCosts[code] : TOKEN;
    return start + 1;
  }
  const next = kindAt(text, start + 1);
  if (kind === DIGIT) {
    cost += TOKEN;
    return start + (next !== DIGIT ? 1 : kindAt(text, start + 2) !== DIGIT ? 2 : 3);
  }
  if (next <= UPPER && kind !== NEWLINE) {
    cost += LEAD_COSTS[code];
    return addWord(text, start + 1);
  }
  if (code === 32 && next === WIDE) {
    // Words in an alphabet, or in Hangul, include their space.
    const following = text.charCodeAt(start + 1);
    if (following >= 0x2000 && (following < 0xac00 || following >= 0xd800)) cost += SPACE_BEFORE_WIDE;
    return start + 1;
  }
  return kind === SYMBOL || (code === 32 && next === SYMBOL) ? addSymbols(text, start) : addWhiteSpace(text, start);
}

function estimate(text: string): number {
  cost = 0;
  for (let at = 0; at < text.length; ) at = addPiece(text, at);
  return text ? Math.max(1, Math.round(cost / TOKEN)) : 0;
}

export const estimator: Tokenizer = {
  exact: false,
  kernelsFor: smallKernelsFor,
  count: (text) => estimate(stringOf(text)),
};
