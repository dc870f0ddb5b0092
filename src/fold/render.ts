// Turns the fold's last state into the provider's messages. All that did not change is shared with the input.
import { FRAME_TOKENS } from '../counting/counter.ts';
import type { Json, PartChange } from '../formats/format.ts';
import type { Block, Cause } from '../history/block.ts';
import { blocksOf } from '../history/window.ts';
import type { Job } from './job.ts';
import { join } from './join.ts';
import { exchangeOf, tokensOfNote, writeNote } from './note.ts';
import type { Appendix, FoldState } from './state.ts';

/** Text of ours in a message, and what it adds to the count. */
interface Addition {
  readonly message: number;
  /** The part that it stands before. Without one it follows the message. */
  readonly index?: number;
  readonly cause: Cause;
  readonly tokens: number;
}

const UNMARKED: Json = { content: 'text' };
const NOTE: Cause = { pass: 'note', reason: 'says that turns were removed or shortened', lossless: true };
const LEDGER: Cause = { pass: 'ledger', reason: 'notes on what left', lossless: true };

/** The blocks that are left, by message. */
export function blocksByMessage(state: FoldState): Map<number, Block[]> {
  const byMessage = new Map<number, Block[]>();
  for (const block of blocksOf(state)) {
    const blocks = byMessage.get(block.message);
    if (blocks) blocks.push(block);
    else byMessage.set(block.message, [block]);
  }
  return byMessage;
}

/** The request that a state stands for, with the note written. */
export class Rendering {
  readonly byMessage: Map<number, Block[]>;
  readonly additions: Addition[] = [];
  /** The true size of the window, which the state knows only an upper bound of. */
  readonly tokens: number;
  readonly #job: Job;
  readonly #state: FoldState;
  /** The note, if it stands before a tool's output. */
  readonly #prefix: string = '';
  /** The note, if it is an exchange of its own. */
  readonly #exchange: readonly Json[] = [];
  /** The messages that have appendices, as they are sent. */
  readonly #appended = new Map<number, Json>();

  constructor(job: Job, state: FoldState) {
    this.#job = job;
    this.#state = state;
    this.byMessage = blocksByMessage(state);
    const { note, appendices } = state;
    const text = note ? writeNote(job, state, note) : '';
    if (note && text) {
      const { message, index } = note.carrier;
      const cause = note.ledger?.written?.text ? LEDGER : NOTE;
      if (note.kind === 'appendix') this.#append({ message, text, cause });
      else this.additions.push({ message, index, cause, tokens: tokensOfNote(job, note, text) });
      if (note.kind === 'output') this.#prefix = text;
      if (note.kind === 'exchange') this.#exchange = exchangeOf(job, note, text);
    }
    for (const appendix of appendices) this.#append(appendix);
    const added = this.additions.reduce((sum, { tokens }) => sum + tokens, 0);
    this.tokens = state.tokens - state.addedTokens + added - FRAME_TOKENS * state.joined.size;
  }

  #append({ message, text, cause }: Appendix): void {
    const { transcript, context } = this.#job;
    const textTokens = (raw: Json): number =>
      transcript.format.readMessage(raw, '').parts.reduce((sum, part) => sum + context.counter.text(part.text), 0);
    const before = this.#message(message);
    const after = transcript.format.appendText(before, text);
    this.#appended.set(message, after);
    this.additions.push({ message, cause, tokens: textTokens(after) - textTokens(before) });
  }

  #textOf(block: Block): string {
    const { before = '', after = '' } = block.earlierNote ?? {};
    return (this.#state.note?.carrier === block ? this.#prefix : '') + before + block.shown.text.value + after;
  }

  isChanged(block: Block): boolean {
    return block.detached || this.#textOf(block) !== block.part.text || block.shown.hasMedia !== block.arrived.hasMedia;
  }

  #message(index: number): Json {
    const { messages, format } = this.#job.transcript;
    const message = messages[index];
    const blocks = this.byMessage.get(index);
    const appended = this.#appended.get(index);
    if (appended || !blocks) return appended ?? message.raw;
    const byPart = new Map(blocks.map((block) => [block.index, block]));
    const changes = message.parts.flatMap((part, at): PartChange | [] => {
      const block = byPart.get(at);
      if (!block) return { part };
      return this.isChanged(block) ? { part, text: this.#textOf(block), dropMedia: !block.shown.hasMedia } : [];
    });
    return changes.length ? format.rewrite(message, changes) : message.raw;
  }

  /** The messages to send, and for each its index in the input. */
  messages(): { messages: Json[]; sources: number[] } {
    const { format, messages: input } = this.#job.transcript;
    const start = this.#job.units[0]?.start ?? 0;
    const messages: Json[] = [];
    const sources: number[] = [];
    // The cache marker of a message that leaves moves back to the nearest user's message, which is never signed.
    let markable = -1;
    for (const [index, { raw, role }] of input.entries()) {
      for (const message of index === this.#state.note?.carrier.message ? this.#exchange : []) {
        messages.push(message);
        sources.push(-1);
      }
      if (this.#state.joined.has(index)) {
        messages.push(join(messages.pop() as Json, this.#message(index), format));
      } else if (this.byMessage.has(index) || index < start) {
        if (role === 'user') markable = messages.length;
        // Markers have an order of lifetimes, so none moves back past another.
        else if (format.carryCacheMarker && format.carryCacheMarker(raw, UNMARKED) !== UNMARKED) markable = -1;
        messages.push(this.#message(index));
        sources.push(index);
      } else if (format.carryCacheMarker && markable >= 0) {
        messages[markable] = format.carryCacheMarker(raw, messages[markable]);
      }
    }
    return { messages, sources };
  }
}
