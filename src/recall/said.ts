// A message as chat memory holds it, and the line that quotes it.
import { flatten } from '../text/clip.ts';

export interface Said {
  /** The message's index in the history, or -1 if the history no longer has it. */
  readonly index: number;
  /** `earlier` is a summary that someone else wrote. */
  readonly role: 'user' | 'assistant' | 'earlier';
  /** The sender, where the message has a field for one. */
  readonly name?: string;
  readonly text: string;
  /** It was read back from a quote, so it has its frame already and is never shortened again. */
  readonly isQuote?: boolean;
}

const NAME_LENGTH = 64;
const QUOTE_LINE = /^(?:m(\d+) )?(user|assistant|earlier)(?: \((.*?)\))?: (.*(?:\n {2}.*)*)/gm;
const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/g;

/** A text under its message's label. Later lines are indented, so that none can pass for another speaker's. */
export function quoteLine({ index, role, name }: Said, text: string): string {
  const sender = name ? ` (${flatten(name.replace(LINE_BREAK, ' '), NAME_LENGTH).replaceAll('): ', ') ')})` : '';
  return `${index < 0 ? '' : `m${index} `}${role}${sender}: ${text.replace(LINE_BREAK, '\n  ')}`;
}

/** What the lines of `quoteLine` in a text say. */
export function readQuotes(lines: string): Said[] {
  return Array.from(lines.matchAll(QUOTE_LINE), ([, index = -1, role, name, text]) => ({
    index: Number(index),
    role: role as Said['role'],
    name,
    text: text.replaceAll('\n  ', '\n'),
    isQuote: true,
  }));
}
