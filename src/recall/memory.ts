// A chat's memory: what was said, kept so that it can be quoted after its turn has left the request.
import { isQuestion, sentencesOf } from '../text/sentences.ts';
import { ChatIndex } from './chat-index.ts';
import { type Found, ownWordsOf, searchChat } from './chat-search.ts';
import { chunkEnds } from './chunks.ts';
import { lastingRanges } from './lasting.ts';
import { type Allowance, companionsOf, type Entry, isShortStatement, outlineOf, type Piece, Quotes } from './quotes.ts';
import type { Said } from './said.ts';
import { FEW_PLAIN, LASTING, LENGTHS, lengthsFor, PLAIN_SPARE, SHORT_CREDIT, SMALL_TALK, TELLING } from './tuning.ts';

interface Statement extends Piece {
  value: number;
  /** A statement without a cue is worth what these terms are, which falls as they come up again. */
  readonly rareTerms: readonly number[] | undefined;
}

/** How many statements are held for the record. Past twice this the weakest are forgotten, though a search finds them. */
const MOST_STATEMENTS = 400;
/** How a group's host names the sender before the text: "Ann: ", "[Ann]: " or "**Ann**: ". */
const SENDER = /^[^\n]{0,60}?(?:: |：)/;
/** A timestamp and the marks around a name, which differ between messages of one sender. */
const NOT_NAME = /\[[^\]]*\d[^\]]*\]|\P{L}/gu;

/** The piece that stands for a message: all of a short one, and the opening of a long one. */
export const pieceOf = (entry: Entry): Piece => ({
  entry,
  range: outlineOf(entry)[0],
});

export class ChatMemory {
  readonly #index = new ChatIndex();
  /** By their position in the index. */
  readonly #pieces: Piece[] = [];
  /** The person's messages, by index. */
  readonly #ofPerson = new Map<number, Entry>();
  readonly #lastOfSender = new Map<string, Entry>();
  #last: Entry | undefined;
  /** The last search, which is asked for again if a cut makes room for what it found. */
  #found: (Found & { message: string }) | undefined;
  /** What the record may quote. Each value is worked out once, from the messages up to its own. */
  readonly #statements: Statement[] = [];

  /** Takes in a message of the person or the model, whether or not it has left. Add them in order. */
  add(said: Said): Entry {
    const { text, role } = said;
    const previous = this.#last;
    const lengths = lengthsFor(text);
    const entry: Entry = {
      said,
      lengths,
      order: this.#pieces.length,
      states: role === 'user' && !(isQuestion(text) && sentencesOf(ownWordsOf(text)).every(isQuestion)),
      lasts: false,
      previous,
      next: undefined,
      personBefore: previous?.said.role === 'user' ? previous : previous?.personBefore,
      personAfter: undefined,
      senderAfter: undefined,
      revisedBy: undefined,
      priced: undefined,
    };
    if (previous) previous.next = entry;
    this.#last = entry;
    this.#found = undefined;
    const rareTerms: number[] = [];
    let start = 0;
    for (const end of chunkEnds(text, lengths.piece)) {
      if (start < LENGTHS.searched || end > text.length - LENGTHS.searched) {
        this.#pieces.push(said.isQuote ? pieceOf(entry) : { entry, range: [start, end] });
        rareTerms.push(...this.#index.add(text.slice(start, end)));
      }
      start = end;
    }
    if (role === 'user') {
      this.#link(entry, rareTerms);
      this.#rate(entry, rareTerms);
    }
    return entry;
  }

  /** Ties a message of the person to the earlier ones that it may correct. */
  #link(entry: Entry, rareTerms: readonly number[]): void {
    const { index, name, text } = entry.said;
    if (entry.personBefore) entry.personBefore.personAfter = entry;
    if (index >= 0) this.#ofPerson.set(index, entry);
    const sender = name ?? SENDER.exec(text)?.[0].replace(NOT_NAME, '');
    const last = sender && this.#lastOfSender.get(sender);
    if (last) last.senderAfter = entry;
    if (sender) this.#lastOfSender.set(sender, entry);
    if (!isShortStatement(entry)) return;
    for (const term of rareTerms)
      for (const position of this.#index.positionsOf(term)) {
        const earlier = this.#pieces[position].entry;
        if (earlier !== entry && (earlier.lasts || isShortStatement(earlier))) earlier.revisedBy = entry;
      }
  }

  /** Small talk repeats itself in any language, so a statement without a cue is kept for a rare word. */
  #rate(entry: Entry, rareTerms: readonly number[]): void {
    const { text, isQuote } = entry.said;
    const credit = isShortStatement(entry) ? SHORT_CREDIT : 0;
    const lasting = lastingRanges(text);
    entry.lasts = lasting.length > 0;
    for (const { range, strength } of lasting)
      this.#statements.push({
        entry,
        range: isQuote ? [0, text.length] : range,
        value: strength + credit,
        rareTerms: undefined,
      });
    if (!lasting.length && rareTerms.length && entry.states && text.length <= entry.lengths.whole)
      this.#statements.push({ entry, range: [0, text.length], value: 0, rareTerms });
    if (this.#statements.length > 2 * MOST_STATEMENTS) this.#ranked().length = MOST_STATEMENTS;
  }

  /** The statements, the strongest first, and of equal ones the latest. */
  #ranked(): Statement[] {
    for (const each of this.#statements)
      if (each.rareTerms) each.value = this.#index.rareShare(each.entry.order, each.rareTerms);
    return this.#statements.sort((a, b) => b.value - a.value || b.entry.order - a.entry.order);
  }

  /**
   * The record of what the person said that is no longer shown. It begins with the companions of the messages that are
   * `staying`, which would otherwise outlive their corrections.
   */
  record(allowance: Allowance, staying: readonly number[] = []): Quotes {
    const quotes = new Quotes(allowance);
    const shown = new Set(staying.flatMap((index) => this.#ofPerson.get(index) ?? []));
    const companions = [...shown].flatMap(companionsOf).filter((entry) => !shown.has(entry));
    for (const entry of companions) quotes.takeAlone(entry);
    const ranked = this.#ranked().filter(({ value }) => value);
    const plain = ranked.filter(({ value }) => value < LASTING);
    // The more a statement is like small talk, the more of the room it leaves unused.
    const spareFor = ({ value }: Statement): number =>
      plain.length > FEW_PLAIN ? PLAIN_SPARE * Math.min(1, Math.max(0, TELLING - value) / (TELLING - SMALL_TALK)) : 0;
    return quotes
      .take(ranked.slice(0, ranked.length - plain.length))
      .take(plain, spareFor)
      .take(companions.map(pieceOf), () => PLAIN_SPARE);
  }

  /** What bears on a new message and is no longer shown. Call it before adding that message. */
  bearingOn(message: string, allowance: Allowance): Quotes {
    if (this.#found?.message !== message) this.#found = { message, ...searchChat(this.#index, message) };
    const { leading, matches, share } = this.#found;
    // The same words said before are no answer to them.
    const piecesAt = (positions: readonly number[]): Piece[] =>
      positions.map((position) => this.#pieces[position]).filter(({ entry }) => entry.said.text !== message);
    return new Quotes(allowance).take(piecesAt(leading)).take(piecesAt(matches), () => (1 - share) * allowance.tokens);
  }
}
