// Reads back the ledger of an earlier compaction, so that the next cut carries it on.
import type { Part } from '../formats/format.ts';
import type { Kernels } from '../kernels/engines.ts';
import type { Topic, Usage } from '../salience/usage.ts';
import { MARKER_OPENING, unseal } from '../text/markers.ts';
import { type Instruments, Text } from '../text/text.ts';
import { HEADINGS, LEDGER_END, LEDGER_OPENING, NAMES, OTHER_NAMES, OUTCOME, QUOTE } from './write.ts';

const KINDS = Object.keys(HEADINGS) as Topic['kind'][];

/** The ledger that a result opens with, if it is one of ours, and the result's own text. */
export function splitLedger({ text, id = '' }: Part, kernels: Kernels): { ledger: string; rest: string } | undefined {
  if (!text.startsWith(LEDGER_OPENING)) return undefined;
  const last = text.indexOf(`\n${MARKER_OPENING}${LEDGER_END}`);
  const end = text.indexOf('\n', last + 1);
  if (last < 0 || end < 0 || !unseal(text.slice(0, end), id, kernels)) return undefined;
  return { ledger: text.slice(0, end + 1), rest: text.slice(end + 1) };
}

function readHeading(line: string, kind: Topic['kind'], usage: Usage, message: number): Topic {
  const heading = line.slice(HEADINGS[kind].length);
  const tools = kind === 'file' ? heading.lastIndexOf(' (') : -1;
  const topic = usage.topic(kind, tools < 0 ? heading : heading.slice(0, tools), message);
  if (tools >= 0) topic.tools.push(...heading.slice(tools + 2, -1).split(', '));
  topic.hasLeft = true;
  topic.changed = topic.tools.length > 1;
  return topic;
}

/** Puts a ledger's entries back on record. They earned their place, so they count as used. */
export function carryLedger(ledger: string, usage: Usage, message: number, instruments: Instruments): void {
  let topic: Topic | undefined;
  const read = (text: string): void => usage.read(new Text(text, instruments), topic, message, true, []);
  usage.nextStamp();
  for (const line of ledger.split('\n')) {
    const kind = KINDS.find((each) => line.startsWith(HEADINGS[each]));
    if (kind) topic = readHeading(line, kind, usage, message);
    else if (line.startsWith(OUTCOME) && topic) topic.outcome = line.slice(OUTCOME.length);
    else if (line.startsWith(QUOTE)) read(line.slice(QUOTE.length));
    else if (line.startsWith(NAMES) || line.startsWith(OTHER_NAMES)) {
      if (line.startsWith(OTHER_NAMES)) topic = undefined;
      usage.read(new Text(line.slice(line.indexOf(': ') + 2), instruments), topic, message, true, [], 0);
    }
  }
}
