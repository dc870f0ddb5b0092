// Reads back the ledger of an earlier compaction, so that the next cut carries it on.
import { statesFailure } from '../excerpts/rank-lines.ts';
import type { Part } from '../formats/format.ts';
import { type Instruments, Text } from '../history/text.ts';
import type { Kernels } from '../kernels/engines.ts';
import { FAILED, type Topic } from '../salience/topics.ts';
import type { Origin, Usage } from '../salience/usage.ts';
import { MARKER_OPENING, unseal } from '../text/markers.ts';
import { HEADINGS, LEDGER_END, LEDGER_OPENING, NAMES, OTHER_NAMES, OUTCOME, OWN_LINE } from './write.ts';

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
  const topic = usage.topics.touch(kind, tools < 0 ? heading : heading.slice(0, tools), message);
  if (tools >= 0) topic.tools.push(...heading.slice(tools + 2, -1).split(', '));
  topic.hasLeft = true;
  topic.changed = topic.tools.length > 1;
  return topic;
}

/** Puts a ledger's entries back on record. How often they were used is lost, but they have earned a place once. */
export function carryLedger(ledger: string, usage: Usage, message: number, instruments: Instruments): void {
  let topic: Topic | undefined;
  const read = (text: string, origin: Origin): void => usage.read(new Text(text, instruments), topic, message, origin);
  usage.begin();
  let quoted: string[] = [];
  for (const line of ledger.split('\n').slice(1)) {
    const kind = KINDS.find((each) => line.startsWith(HEADINGS[each]));
    if (!OWN_LINE.test(line)) {
      quoted.push(line);
      continue;
    }
    if (quoted.length) read(quoted.join('\n'), 'shown');
    quoted = [];
    if (kind) topic = readHeading(line, kind, usage, message);
    else if (line.startsWith(OUTCOME) && topic) {
      topic.outcome = line.slice(OUTCOME.length);
      topic.failed = topic.outcome.startsWith(FAILED) || statesFailure(topic.outcome);
    } else if (line.startsWith(NAMES) || line.startsWith(OTHER_NAMES)) {
      if (line.startsWith(OTHER_NAMES)) topic = undefined;
      read(line.slice(line.indexOf(': ') + 2), 'written-names');
    }
  }
}
