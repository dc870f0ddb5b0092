// How likely a thing that has left is to be needed before the next cut, for each token that noting it costs. The
// factors are round figures from replaying agent sessions, and each has a plain reason. Only square roots are taken,
// since every JavaScript engine agrees on those to the last bit.
import {
  END,
  type Facts,
  KEY,
  LAST_SEEN,
  LAST_USED,
  LOOK,
  PROMINENCE,
  REPLACED,
  START,
  USES,
  WIDTH,
} from '../salience/facts.ts';
import { outcomeOf, type Topic } from '../salience/topics.ts';
import { hasExtension } from '../salience/usage.ts';

/** The messages after which age starts to tell. */
const AGE_SCALE = 25;
const LINE_CHANCE = 0.01;
const NAME_CHANCE = 0.006;
const TOPIC_CHANCE = { changed: 0.1, failed: 0.03, file: 0.03, command: 0.004, call: 0.004 };
/** What the model wrote, it writes again. */
const WRITTEN = { line: 8, name: 5 };

const IMPORT = /[ \t]*(?:(?:import|from|use|#include) |"[\w./-]+"$)/my;
/** A line of a diff or of a search hit is not a line of the file. */
const DERIVED = /[+-]\s|[+-]\w|[^\s:]+:\d+:/y;

const fourthRoot = (value: number): number => Math.sqrt(Math.sqrt(value));
const ageing = (messages: number): number => 1 + Math.max(0, messages) / AGE_SCALE;

export const lineTokens = (length: number): number => length / 3.6 + 2;
export const nameTokens = (length: number): number => length / 3.4 + 0.5;
export const topicTokens = ({ subject, kind }: Topic): number => subject.length / 3.2 + (kind === 'file' ? 6 : 14);

function startsAt(pattern: RegExp, text: string, start: number): boolean {
  pattern.lastIndex = start;
  return pattern.test(text);
}

function lookOfLine(text: string, start: number): number {
  return startsAt(IMPORT, text, start) ? 3 : startsAt(DERIVED, text, start) ? 0.1 : 1;
}

/** File names come back. Numbers, and words with a hyphen, mostly do not unless the model has used them. */
function lookOfName(text: string, start: number, end: number): number {
  if (hasExtension(text, start, end)) return 2;
  let look = end - start < 6 ? 0.5 : 1;
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code >= 48 && code <= 57) return look * (at === start ? 0.2 : 0.5);
    if (code === 45) look = Math.min(look, 0.7);
  }
  return look;
}

/** A file's lines are wanted while work goes on there, and most between reading it and first changing it. */
function weigh(topic: Topic, facts: Facts, now: number, stamp: number): void {
  const row = topic.focus ? facts.find(topic.focus) : -1;
  const idle = row < 0 ? 1 : ageing(now - facts.cells[row * WIDTH + LAST_USED]);
  const share = fourthRoot((1 + topic.calls) / (1 + (row < 0 ? 0 : facts.cells[row * WIDTH + USES])));
  const kind = topic.kind === 'file' ? (topic.changed ? 2 : 7) : topic.kind === 'call' ? 0.4 : topic.focus ? 1.25 : 1;
  topic.lineWeight = (kind * share) / Math.sqrt(idle);
  topic.nameWeight = ((topic.kind === 'command' ? 1 : 1.75) * share) / fourthRoot(idle);
  topic.stamp = stamp;
}

export function worthOfFact(facts: Facts, row: number, now: number, stamp: number): number {
  const { cells } = facts;
  const { text, topic } = facts.readings[row];
  const at = row * WIDTH;
  const isLine = cells[at + KEY] < 0;
  const start = cells[at + START];
  const length = cells[at + END] - start;
  const uses = cells[at + USES];
  if (topic && topic.stamp !== stamp) weigh(topic, facts, now, stamp);
  cells[at + LOOK] ||= 1000 * (isLine ? lookOfLine(text, start) : lookOfName(text, start, start + length));
  const base =
    (cells[at + LOOK] / 1000) *
    Math.sqrt(Math.sqrt(cells[at + PROMINENCE] / 1000) / ageing(now - cells[at + LAST_SEEN]));
  const sinceUse = ageing(now - cells[at + LAST_USED]);
  if (isLine) {
    const written = uses ? WRITTEN.line * Math.sqrt(uses * Math.sqrt(uses / sinceUse)) : 1;
    const chance = (LINE_CHANCE * base * written * (topic?.lineWeight ?? 0)) / Math.sqrt(length);
    return (cells[at + REPLACED] ? 0.25 * chance : chance) / lineTokens(length);
  }
  const written = uses ? WRITTEN.name * Math.sqrt(Math.sqrt(uses) / sinceUse) : 1;
  return (NAME_CHANCE * base * written * (topic?.nameWeight ?? 0.25)) / nameTokens(length);
}

export function worthOfTopic(topic: Topic, now: number): number {
  if (topic.kind === 'command') outcomeOf(topic);
  const chance = TOPIC_CHANCE[topic.changed ? 'changed' : topic.failed ? 'failed' : topic.kind];
  return (chance * topic.calls) / ageing(now - topic.last) / topicTokens(topic);
}
