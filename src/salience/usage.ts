// What the conversation has shown and what the model went on to use: names and lines, by the file or command they
// came with. Salience reads utility from it, and the ledger draws on it for what has left.
import { type Block, unshortened } from '../history/block.ts';
import { describeCall } from '../history/describe-call.ts';
import type { Text } from '../history/text.ts';
import type { Scan } from '../kernels/engines.ts';
import {
  END,
  Facts,
  LAST_SEEN,
  LAST_USED,
  LOOK,
  PROMINENCE,
  REPLACED,
  type Reading,
  SEEN,
  STAMP,
  START,
  USES,
  WIDTH,
} from './facts.ts';
import { describeOutcome, isRefusal } from './outcome.ts';
import { FAILED, type Topic, Topics } from './topics.ts';

/** Shorter lines, such as `return nil`, say nothing of their own. Longer ones are not lines of anything. */
const LINE_LENGTH = { least: 22, most: 240 };
/** Of a huge text, only this many names and lines go on record, so that one result cannot flood it. */
const MAX_FACTS = 2000;
/** A text of this many lines gives each of them half the prominence that it would have alone. */
const HALF_PROMINENCE = 20;
/** A call about a file that carries more lines than this writes to it. */
const READING_LINES = 2;

const NO_LINES = new Int32Array(0);

/** Whether a text was shown to the model or written by it, and whether its lines are worth keeping. */
export type Origin = 'shown' | 'written' | 'shown-names' | 'written-names';

/** Whether the name between two offsets ends like `.ts` or `.json`. */
export function hasExtension(text: string, start: number, end: number): boolean {
  let at = end - 1;
  while (at > start && end - at <= 4 && text.charCodeAt(at) >= 97) at--;
  return at < end - 1 && text.charCodeAt(at) === 46;
}

/** The last file name within the first `length` characters. */
function focusOf({ value, scan: { names } }: Text, length: number): number {
  let focus = 0;
  for (let i = 0; i < names.length && names[i + 2] <= length; i += 3) {
    if (hasExtension(value, names[i + 1], names[i + 2])) focus = names[i];
  }
  return focus;
}

function addMissing(lines: Int32Array, from: Int32Array, into: number[]): void {
  const present = new Set(from);
  for (const line of lines) if (!present.has(line)) into.push(line);
}

export class Usage {
  readonly facts = new Facts();
  readonly topics = new Topics();
  #stamp = 0;

  /** Starts a block. A fact counts once for each block. */
  begin(): void {
    this.#stamp = this.facts.nextStamp();
  }

  #note(
    key: number,
    start: number,
    end: number,
    reading: Reading,
    message: number,
    isUse: boolean,
    prominence: number,
  ): void {
    const { facts } = this;
    const known = facts.find(key);
    const row = known < 0 ? facts.add(key, reading) : known;
    const { cells, readings } = facts;
    const at = row * WIDTH;
    if (cells[at + STAMP] === this.#stamp) return;
    // It is filed under the latest file that held it, or else under the latest call.
    if (known < 0 || (reading.topic && (reading.topic.kind === 'file' || readings[row].topic?.kind !== 'file'))) {
      readings[row] = reading;
      cells[at + START] = start;
      cells[at + END] = end;
      cells[at + LOOK] = 0;
    }
    cells[at + STAMP] = this.#stamp;
    cells[at + REPLACED] = 0;
    cells[at + SEEN]++;
    cells[at + PROMINENCE] += prominence;
    cells[at + LAST_SEEN] = message;
    if (isUse) {
      cells[at + USES]++;
      cells[at + LAST_USED] = message;
    }
  }

  read({ value, scan }: Text, topic: Topic | undefined, message: number, origin: Origin): void {
    const { names, lines, lineSpans } = scan;
    const reading = { text: value, topic };
    const isUse = origin === 'written' || origin === 'written-names';
    const prominence = Math.ceil(1000 / (1 + lines.length / HALF_PROMINENCE));
    for (let i = 0, end = Math.min(names.length, 3 * MAX_FACTS); i < end; i += 3) {
      this.#note(names[i], names[i + 1], names[i + 2], reading, message, isUse, prominence);
    }
    if (origin !== 'shown' && origin !== 'written') return;
    for (let i = 0, end = Math.min(lines.length, MAX_FACTS); i < end; i++) {
      const length = lineSpans[2 * i + 1] - lineSpans[2 * i];
      if (lines[i] === 0 || length < LINE_LENGTH.least || length > LINE_LENGTH.most) continue;
      this.#note(-lines[i], lineSpans[2 * i], lineSpans[2 * i + 1], reading, message, isUse, prominence);
    }
  }

  #recordCall(block: Block): Scan[] {
    const scans: Scan[] = [];
    const read = (text: string, topic: Topic, origin: Origin): Text => {
      const measured = block.arrived.text.with(text);
      this.read(measured, topic, block.message, origin);
      scans.push(measured.scan);
      return measured;
    };
    block.topics = describeCall(block.part).map(({ kind, subject, text, aside, replaced }) => {
      const topic = this.topics.touch(kind, subject, block.message);
      const written = read(text, topic, 'written');
      topic.focus ||= focusOf(written, Math.max(0, text.indexOf(subject)) + topic.subject.length);
      if (aside) read(aside, topic, 'written-names');
      const before = replaced ? read(replaced, topic, 'written').scan.lines : NO_LINES;
      if (kind === 'file' && (replaced || written.scan.lines.length > READING_LINES)) {
        topic.changed = true;
        block.edit ??= { removes: [], adds: [] };
        addMissing(before, written.scan.lines, block.edit.removes);
        addMissing(written.scan.lines, before, block.edit.adds);
      }
      return topic;
    });
    return scans;
  }

  #recordResult(block: Block): Scan[] {
    const { call, part, message } = block;
    const { text } = unshortened(block);
    const failed = Boolean(part.failed) || (call?.edit !== undefined && isRefusal(text.value));
    // A result that we may not rewrite may hold rounded numbers, so it is not quoted either.
    const quotable = part.fixed ? '' : text.value;
    for (const topic of call?.topics ?? []) {
      const use = `${call?.part.tool}${failed ? ` ${FAILED}` : ''}`;
      if (!topic.tools.includes(use)) topic.tools.push(use);
      topic.failed = failed;
      topic.outcome = () => describeOutcome(topic, quotable, Boolean(part.failed));
    }
    if (quotable) this.read(text, call?.topics?.[0], message, 'shown');
    for (const line of (failed ? call?.edit?.adds : call?.edit?.removes) ?? []) {
      const row = this.facts.find(-line);
      if (row >= 0) this.facts.cells[row * WIDTH + REPLACED] = 1;
    }
    return [text.scan];
  }

  record(block: Block): void {
    const { kind, tool } = block.part;
    this.begin();
    if (kind === 'call' && tool) block.scans = this.#recordCall(block);
    else if (kind === 'result') block.scans = this.#recordResult(block);
    else if (kind === 'assistant' || kind === 'user' || kind === 'system') {
      this.read(block.arrived.text, undefined, block.message, kind === 'assistant' ? 'written-names' : 'shown-names');
      block.scans = [block.arrived.text.scan];
    } else block.scans = [];
  }
}
