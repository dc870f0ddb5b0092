// A chat's memory: what was said, kept so that it can be quoted after its turn has left the request.
import { isQuestion, sentencesOf } from '../text/sentences.ts';
import { ChatIndex, type Matches } from './chat-index.ts';
import { chunkEnds } from './chunks.ts';
import { isAsking, lastingRanges } from './lasting.ts';
import { type Allowance, type Entry, isShortStatement, outlineOf, type Piece, Quotes } from './quotes.ts';
import type { Said } from './said.ts';
import { LENGTHS, lengthsFor, MATCHING, ROOM, STRENGTH } from './tuning.ts';

interface Statement extends Piece {
  readonly value: number;
  /** A plain statement is worth quoting only while one of these terms is still rare. */
  readonly rareTerms?: readonly number[];
}

interface Found {
  readonly message: string;
  readonly pieces: readonly Piece[];
  readonly share: number;
}

/** Of a message's questions, this many of the last are looked up. */
const MOST_QUESTIONS = 4;
/** How many statements are held for the record. Past twice this the weakest are forgotten, though a search finds them. */
const MOST_STATEMENTS = 400;
/** How a group's host names the sender before the text: "Ann: ", "[Ann]: " or "**Ann**: ". */
const SENDER = /^[^\n]{0,60}?(?:: |：)/;
/** A timestamp and the marks around a name, which differ between messages of one sender. */
const NOT_NAME = /\[[^\]]*\d[^\]]*\]|\P{L}/gu;

/** The ends of a long message, without the paste that is likely between them. */
const ownWordsOf = (text: string): string =>
  text.length > 2 * LENGTHS.ownWords ? `${text.slice(0, LENGTHS.ownWords)}\n${text.slice(-LENGTHS.ownWords)}` : text;

export const questionsIn = (text: string): string[] => sentencesOf(ownWordsOf(text)).filter(isAsking);

/** The piece that stands for a message: all of a short one, and the opening of a long one. */
export const pieceOf = (entry: Entry): Piece => ({
  entry,
  range: outlineOf(entry)[0],
});

const isClose = ({ rarity, coverage }: Matches): boolean =>
  rarity >= MATCHING.statementBar.rarity && coverage >= MATCHING.statementBar.coverage;

export class ChatMemory {
  readonly #index = new ChatIndex();
  /** By their position in the index. */
  readonly #pieces: Piece[] = [];
  /** The person's messages, by index. */
  readonly #ofPerson = new Map<number, Entry>();
  /** The statements that a later one on the same subject is taken to revise. */
  readonly #revisable = new Set<Entry>();
  readonly #lastOfSender = new Map<string, Entry>();
  #last: Entry | undefined;
  /** The last search, which is asked for again if a cut makes room for what it found. */
  #found: Found | undefined;
  /** What the record may quote. A value depends only on the messages up to its own, so none is ever worked out again. */
  readonly #statements: Statement[] = [];

  /** Takes in a message of the person or the model, whether or not it has left. Add them in order. */
  add(said: Said): Entry {
    const { text, role } = said;
    const previous = this.#last;
    const entry: Entry = {
      said,
      order: this.#pieces.length,
      states: role === 'user' && !(isQuestion(text) && sentencesOf(ownWordsOf(text)).every(isQuestion)),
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
    for (const end of chunkEnds(text, lengthsFor(text).piece)) {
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
    for (const position of rareTerms.flatMap((term) => this.#index.positionsOf(term))) {
      const earlier = this.#pieces[position].entry;
      if (this.#revisable.has(earlier)) earlier.revisedBy = entry;
    }
  }

  /** Small talk repeats itself in any language, so a statement is worth more for a rare word, and for standing alone. */
  #rate(entry: Entry, rareTerms: readonly number[]): void {
    const { text, isQuote } = entry.said;
    const credit = STRENGTH.credit * (Number(rareTerms.length > 0) + Number(isShortStatement(entry)));
    const lasting = lastingRanges(text);
    if (lasting.length || isShortStatement(entry)) this.#revisable.add(entry);
    for (const { range, strength } of lasting)
      this.#statements.push({ entry, range: isQuote ? [0, text.length] : range, value: strength + credit });
    if (!lasting.length && rareTerms.length && isShortStatement(entry))
      this.#statements.push({ ...pieceOf(entry), value: STRENGTH.plain, rareTerms });
    if (this.#statements.length > 2 * MOST_STATEMENTS) this.#ranked().length = MOST_STATEMENTS;
  }

  /** The statements, the strongest first, and of equal ones the latest. */
  #ranked(): Statement[] {
    return this.#statements.sort((a, b) => b.value - a.value || b.entry.order - a.entry.order);
  }

  /**
   * The record of what the person said that is no longer shown. It begins with what directly followed the messages
   * that are `staying`, which would otherwise outlive their corrections.
   */
  record(allowance: Allowance, staying: readonly number[] = []): Quotes {
    const quotes = new Quotes(allowance);
    const sequels = staying.flatMap((index) => {
      const entry = this.#ofPerson.get(index);
      return (entry?.states && entry.personAfter) || [];
    });
    for (const entry of sequels) quotes.takeSequel(entry);
    const ranked = this.#ranked();
    const isRare = (term: number): boolean => this.#index.isRare(term);
    return quotes
      .take(ranked.filter(({ value }) => value >= STRENGTH.lasting))
      .take(sequels.map(pieceOf), ROOM.plain)
      .take(
        ranked.filter(({ value, rareTerms }) => value < STRENGTH.lasting && (rareTerms?.some(isRare) ?? true)),
        ROOM.plain,
      );
  }

  /** The pieces that bear on a message, best first, and the share of an allowance that all but the first may take. */
  #search(message: string): Found {
    const query = ownWordsOf(message);
    const questions = questionsIn(query).slice(-MOST_QUESTIONS);
    const asked = questions.join(' ');
    const answered = questions
      .map((question) => this.#index.match(question, true))
      .filter(({ coverage }) => coverage >= MATCHING.questionCoverage);
    // The rest of the message says what a question such as "What was it called?" is about.
    const whole = answered.length && asked === query ? [] : [this.#index.match(query, false)];
    const matched = answered.length || isClose(whole[0]) ? [...answered, ...whole] : [];
    // Each query counts the same, however many words it has, so that one question does not crowd out another.
    const ranks = new Map<number, number>();
    for (const { shares } of matched)
      shares.forEach((share, position) => void ranks.set(position, (ranks.get(position) ?? 0) + share));
    const best = [...ranks].sort((a, b) => b[1] - a[1] || b[0] - a[0]).map(([position]) => position);
    const positions = [...best.slice(0, 1), ...this.#index.latestMentions(asked), ...best.slice(1)];
    const share = Math.max(ROOM.aside, answered.length ? Math.min(1, asked.length / query.length) : 0);
    // The same words said before are no answer to them.
    const pieces = positions
      .map((position) => this.#pieces[position])
      .filter(({ entry }) => entry.said.text !== message);
    return { message, pieces, share };
  }

  /** What bears on a new message and is no longer shown. Call it before adding that message. */
  bearingOn(message: string, allowance: Allowance): Quotes {
    if (this.#found?.message !== message) this.#found = this.#search(message);
    const { pieces, share } = this.#found;
    return new Quotes(allowance).take(pieces.slice(0, 1)).take(pieces, share);
  }
}
