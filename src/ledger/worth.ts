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
const LINE_CHANCE = 0.0012;
const NAME_CHANCE = 0.008;
const TOPIC_CHANCE = { changed: 0.1, failed: 0.03, file: 0.03, command: 0.002, call: 0.002 };
/** What the model wrote, it writes again. */
const WRITTEN = { line: 12, name: 8 };

const RECORD_CHARACTERS = 500;

/** An error that a tool printed is seldom typed again, but it is what the model needs to know of that call. */
const ALARM = /[^\n]{0,40}?\b(?:FATAL|ERROR|FAIL)\b|(?:panic|fatal|[\w.]*(?:Error|Exception|error)):/y;
const ALARM_LOOK = 20;
const IMPORT = /[ \t]*(?:(?:import|from|use|#include) |"[\w./-]+"$)/my;

const fourthRoot = (value: number): number => Math.sqrt(Math.sqrt(value));
const ageing = (messages: number): number => 1 + Math.max(0, messages) / AGE_SCALE;

export const lineTokens = (length: number): number => length / 4 + 1.2;
export const nameTokens = (length: number): number => length / 3.4 + 0.5;
export const topicTokens = ({ subject, kind }: Topic): number => subject.length / 3.2 + (kind === 'file' ? 6 : 14);

function startsAt(pattern: RegExp, text: string, start: number): boolean {
  pattern.lastIndex = start;
  return pattern.test(text);
}

/** What stands near the top of a text, and near its left margin, says most about it. */
function lookOfLine(text: string, start: number, topic: Topic | undefined): number {
  if (topic?.kind !== 'file' && startsAt(ALARM, text, start)) return ALARM_LOOK;
  let indent = 0;
  while (text.charCodeAt(start + indent) <= 32) indent += 1;
  const kind = startsAt(IMPORT, text, start) ? 3 : 1;
  // The later records of a long JSON list are more of the same.
  const sameness = text[start + indent] === '"' && text[0] === '[' ? 1 + start / RECORD_CHARACTERS : 1;
  return ((kind / sameness) * (1.6 - (0.8 * start) / text.length)) / fourthRoot(1 + indent);
}

/** Files, directories and functions come back. Short words, field names and numbers mostly do not. */
function lookOfName(text: string, start: number, end: number): number {
  const place = text[start - 1] === '/' ? 1.7 : text[end] === '(' ? 1.3 : text.startsWith('":', end) ? 0.4 : 1;
  if (hasExtension(text, start, end)) return 1.4 * place;
  const look = (end - start < 6 ? 0.5 : 0.9) * place;
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code >= 48 && code <= 57) return look * (at === start ? 0.2 : 0.5);
  }
  return look;
}

/** A file's lines are wanted while work goes on there, and most between reading it and first changing it. */
function weigh(topic: Topic, facts: Facts, now: number, stamp: number): void {
  const row = topic.focus ? facts.find(topic.focus) : -1;
  const idle = row < 0 ? 1 : ageing(now - facts.cells[row * WIDTH + LAST_USED]);
  const kind = topic.kind === 'file' ? (topic.changed ? 3 : 6) : topic.kind === 'call' ? 0.4 : topic.focus ? 1.5 : 1;
  topic.lineWeight = kind / idle;
  topic.nameWeight = (topic.kind === 'command' || topic.changed ? 1.2 : 2) / fourthRoot(idle);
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
  // A line that an edit took out, or that a later run of its command did not print, would mislead.
  const isStale = cells[at + REPLACED] !== 0 || (topic?.kind !== 'file' && cells[at + LAST_SEEN] < (topic?.last ?? 0));
  if (isLine && isStale) return 0;
  if (topic && topic.stamp !== stamp) weigh(topic, facts, now, stamp);
  cells[at + LOOK] ||= 1 + 1000 * (isLine ? lookOfLine(text, start, topic) : lookOfName(text, start, start + length));
  const base =
    (cells[at + LOOK] / 1000) *
    Math.sqrt(Math.sqrt(cells[at + PROMINENCE] / 1000) / ageing(now - cells[at + LAST_SEEN]));
  const sinceUse = ageing(now - cells[at + LAST_USED]);
  if (isLine) {
    const written = uses ? WRITTEN.line * Math.sqrt(uses * Math.sqrt(uses / sinceUse)) : 1;
    return (LINE_CHANCE * base * written * (topic?.lineWeight ?? 0)) / lineTokens(length);
  }
  const written = uses ? WRITTEN.name * Math.sqrt(Math.sqrt(uses) / sinceUse) : 1;
  return (NAME_CHANCE * base * written * (topic?.nameWeight ?? 0.25)) / nameTokens(length);
}

export function worthOfTopic(topic: Topic, now: number): number {
  if (topic.kind === 'command') outcomeOf(topic);
  const chance = TOPIC_CHANCE[topic.changed ? 'changed' : topic.failed ? 'failed' : topic.kind];
  return (chance * topic.calls) / ageing(now - topic.last) / topicTokens(topic);
}
