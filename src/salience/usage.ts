// What the conversation has shown and what the model went on to use: names and lines, by the file or command they
// came with. Salience reads utility from it, and the ledger draws on it for what has left.
import { outcomeLine } from '../excerpts/excerpt.ts';
import { type Block, sourceOf } from '../fold/block.ts';
import { type Action, describeCall } from '../ledger/describe-call.ts';
import { clipLine } from '../text/clip.ts';
import { type Instruments, Text } from '../text/text.ts';

export const MAX_SUBJECT = 200;
const MAX_OUTCOME = 120;
const LINE_LENGTH = { least: 16, most: 240 };
/** Of a huge text, only this many names and lines go on record, so that one result cannot flood it. */
const MAX_FACTS = 2000;

/** A file, a command or another call. */
export interface Topic {
  readonly kind: Action['kind'];
  readonly subject: string;
  readonly tools: string[];
  /** How its latest call ended, in the tool's words. */
  outcome: string | undefined;
  calls: number;
  /** The latest message with a call about it. */
  last: number;
  changed: boolean;
  /** The name of the file that it is about, which other topics may share. */
  focus: Fact | undefined;
  /** Whether one of its calls or results has left or was shortened. */
  hasLeft: boolean;
}

export interface Fact {
  readonly isLine: boolean;
  /** Where it was last seen. A line comes with its indentation. */
  source: string;
  start: number;
  end: number;
  topic: Topic | undefined;
  /** How many blocks hold it, and the latest of their messages. */
  seen: number;
  lastSeen: number;
  /** How many of those blocks the model wrote, and the latest of their messages. */
  uses: number;
  lastUsed: number;
  /** A line that an edit has since taken out of its file. */
  replaced: boolean;
  /** The last reading that counted it, so that one text counts once. */
  stamp: number;
}

export const quote = ({ source, start, end }: Fact): string => source.slice(start, end);

export class Usage {
  /** By hash. Lines are filed under the negative, since a name may be a whole line. */
  facts = new Map<number, Fact>();
  topics = new Map<string, Topic>();
  readonly #instruments: Instruments;
  readonly #replacedBy = new WeakMap<Block, Fact[]>();
  #stamp = 0;

  constructor(instruments: Instruments) {
    this.#instruments = instruments;
  }

  nextStamp(): number {
    return ++this.#stamp;
  }

  topic(kind: Topic['kind'], fullSubject: string, message: number): Topic {
    const subject = clipLine(fullSubject, MAX_SUBJECT);
    const key = `${kind} ${subject}`;
    let topic = this.topics.get(key);
    if (!topic) {
      topic = {
        kind,
        subject,
        tools: [],
        outcome: undefined,
        calls: 0,
        last: 0,
        changed: false,
        focus: undefined,
        hasLeft: false,
      };
      this.topics.set(key, topic);
    }
    topic.calls++;
    topic.last = message;
    return topic;
  }

  /** Puts the names and lines of a text on record, and adds those that `into` lacks to it. */
  read(
    text: Text,
    topic: Topic | undefined,
    message: number,
    isUse: boolean,
    into: Fact[],
    maxLines = MAX_FACTS,
  ): void {
    const { value, scan } = text;
    const { names, lines, lineSpans } = scan;
    const stamp = this.#stamp;
    const note = (key: number, start: number, end: number): void => {
      let fact = this.facts.get(key);
      if (!fact) {
        fact = {
          isLine: key < 0,
          source: value,
          start,
          end,
          topic,
          seen: 0,
          lastSeen: 0,
          uses: 0,
          lastUsed: -1,
          replaced: false,
          stamp: 0,
        };
        this.facts.set(key, fact);
      } else if (fact.stamp === stamp) return;
      else if (topic && (topic.kind === 'file' || fact.topic?.kind !== 'file')) {
        fact.source = value;
        fact.start = start;
        fact.end = end;
        fact.topic = topic;
      }
      fact.stamp = stamp;
      fact.replaced = false;
      fact.seen++;
      fact.lastSeen = message;
      if (isUse) {
        fact.uses++;
        fact.lastUsed = message;
      }
      into.push(fact);
    };
    for (let i = 0; i < Math.min(names.length, 3 * MAX_FACTS); i += 3) note(names[i], names[i + 1], names[i + 2]);
    for (let i = 0; i < Math.min(lines.length, maxLines); i++) {
      const length = lineSpans[2 * i + 1] - lineSpans[2 * i];
      if (lines[i] !== 0 && length >= LINE_LENGTH.least && length <= LINE_LENGTH.most) {
        note(-lines[i], lineSpans[2 * i], lineSpans[2 * i + 1]);
      }
    }
  }

  #recordCall(block: Block, facts: Fact[]): void {
    const replaced: Fact[] = [];
    block.topics = describeCall(block.part).map((action) => {
      const topic = this.topic(action.kind, action.subject, block.message);
      if (block.part.tool && !topic.tools.includes(block.part.tool)) topic.tools.push(block.part.tool);
      const text = new Text(action.text, this.#instruments);
      const first = facts.length;
      this.read(text, topic, block.message, true, facts);
      topic.focus ??= facts.slice(first, first + 12).findLast((fact) => isFileName(fact, topic.subject));
      topic.changed ||= action.kind === 'file' && (action.replaced !== '' || text.scan.lines.length > 4);
      if (action.replaced) this.read(text.with(action.replaced), topic, block.message, true, replaced);
      return topic;
    });
    if (replaced.length) this.#replacedBy.set(block, replaced);
    for (const fact of replaced) facts.push(fact);
  }

  #recordResult(block: Block, facts: Fact[]): void {
    const { call, part, message } = block;
    const { text } = block.full ?? block.own;
    // A result that we may not rewrite may hold rounded numbers, so it is not quoted either.
    if (!part.fixed && (block.inherited === undefined || sourceOf(block).level > 0)) {
      this.read(text, call?.topics?.[0], message, false, facts);
    }
    for (const topic of call?.topics ?? []) {
      const line =
        part.fixed || (topic.kind === 'file' && !part.failed) ? undefined : outcomeLine(text.value, part.failed);
      const said = line === undefined ? [] : [clipLine(line, MAX_OUTCOME)];
      topic.outcome = [...(part.failed ? ['failed'] : []), ...said].join(': ') || undefined;
    }
    for (const fact of (call && !part.failed && this.#replacedBy.get(call)) || []) fact.replaced = fact.isLine;
  }

  record(block: Block): void {
    const facts: Fact[] = [];
    const { kind, tool } = block.part;
    this.nextStamp();
    if (kind === 'call' && tool) this.#recordCall(block, facts);
    else if (kind === 'result') this.#recordResult(block, facts);
    else if (kind === 'assistant' || kind === 'user' || kind === 'system') {
      this.read(block.arrived.text, undefined, block.message, kind === 'assistant', facts);
    }
    block.facts = facts;
  }
}

function isFileName(fact: Fact, subject: string): boolean {
  return !fact.isLine && /\.[a-z]{1,5}$/i.test(quote(fact)) && subject.includes(quote(fact));
}
