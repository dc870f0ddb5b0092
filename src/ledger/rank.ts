// Which of the things that have left are most likely to be needed again, for what they cost.
import type { Block } from '../fold/block.ts';
import type { Fact, Topic, Usage } from '../salience/usage.ts';

const T = (globalThis as any).T ?? {};
export interface Entry {
  readonly worth: number;
  readonly fact?: Fact;
  readonly topic?: Topic;
}

export const factTokens = (fact: Fact): number =>
  (fact.end - fact.start) / (fact.isLine ? 3.6 : 3.2) + (fact.isLine ? 2 : 0.5);
export const topicTokens = ({ subject, outcome = '' }: Topic): number => (subject.length + outcome.length) / 3.4 + 6;

const fade = (age: number, scale: number): number => 1 / (1 + Math.max(0, age) / scale);

function chance(fact: Fact, now: number): number {
  const { topic } = fact;
  const touched = Math.max(topic?.last ?? 0, topic?.focus?.lastUsed ?? 0);
  const heat = fade(now - touched, 20);
  if (fact.isLine) {
    if (fact.replaced || !topic) return 0;
    return 0.3 * heat * (1 + fact.uses) * Math.sqrt(fact.seen) * (topic.kind === 'file' || topic.focus ? 1 : 0.2);
  }
  return (
    (fact.uses ? 3 * fact.uses * fade(now - fact.lastUsed, 60) : 0) +
    0.5 * Math.sqrt(fact.seen) * fade(now - fact.lastSeen, 30)
  );
}

function topicChance(topic: Topic, now: number): number {
  const weight = topic.kind === 'file' ? (topic.changed ? 30 : 10) : 2;
  return weight * topic.calls * fade(now - topic.last, 40) * (T.topic ?? 1);
}

function markVisible(usage: Usage, blocks: readonly Block[]): number {
  const stamp = usage.nextStamp();
  for (const block of blocks) {
    if (block.own.level === 2) {
      for (const fact of block.facts ?? []) fact.stamp = stamp;
      continue;
    }
    const { names, lines } = block.own.text.scan;
    const mark = (key: number): void => {
      const fact = usage.facts.get(key);
      if (fact) fact.stamp = stamp;
    };
    for (let i = 0; i < names.length; i += 3) mark(names[i]);
    for (const line of lines) mark(-line);
  }
  return stamp;
}

/** What has left, best first. The record then forgets its least promising entries, so that it does not grow. */
export function rankEntries(usage: Usage, visible: readonly Block[], now: number, budget: number): Entry[] {
  const stamp = markVisible(usage, visible);
  const entries: (Entry & { key: number | string })[] = [];
  for (const [key, fact] of usage.facts) {
    if (fact.stamp !== stamp) entries.push({ worth: (T.chance ?? chance)(fact, now) / factTokens(fact), fact, key });
  }
  for (const [key, topic] of usage.topics) {
    if (topic.hasLeft) entries.push({ worth: topicChance(topic, now) / topicTokens(topic), topic, key });
  }
  T.onRank?.(entries, now, usage);
  entries.sort((a, b) => b.worth - a.worth);
  for (const { key } of entries.splice(Math.max(500, budget / (T.pool ?? 8)))) {
    if (typeof key === 'number') usage.facts.delete(key);
    else usage.topics.delete(key);
  }
  return entries.filter((entry) => entry.worth > 0);
}
