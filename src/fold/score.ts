import { type Block, isRequest, type Span } from '../history/block.ts';
import { createContext, type Settings } from '../history/context.ts';
import { recentFrom, turnsOf } from '../history/turns.ts';
import { tokensOf, type Window } from '../history/window.ts';
import type { MessageScore, Protection } from '../report.ts';
import { momentAfter } from '../salience/moment.ts';
import { itemOf, type Salience, saliences } from '../salience/salience.ts';
import { arriveAll } from './arrive.ts';
import type { Job } from './job.ts';
import { blocksByMessage } from './render.ts';

/** Strongest first. */
const PROTECTIONS: readonly Protection[] = ['system-floor', 'retain', 'recent', 'pair', 'user'];

function protections(job: Job, window: Window): Map<Block, Protection | undefined> {
  const start = recentFrom(window, job.context.recent);
  const isPinned = ({ part }: Block): boolean => job.pinned.has(part);
  const pulledIn = new Set<Block>();
  for (const { request, spans } of turnsOf(window)) {
    const answers = spans.filter((span) => span.unit.kind === 'reply').flatMap((span) => span.blocks);
    if (request.some(isPinned)) for (const block of answers) pulledIn.add(block);
    if (spans.some((span) => span.blocks.some(isPinned))) for (const block of request) pulledIn.add(block);
  }
  const protectionOf = (block: Block, span: Span, hasPin: boolean): Protection | undefined => {
    if (span.unit.kind === 'system') return 'system-floor';
    if (isPinned(block) || pulledIn.has(block)) return 'retain';
    if (block.message >= start) return 'recent';
    if (block.voice === 'person' || isRequest(block, span)) return 'user';
    return hasPin || span.unit.open ? 'pair' : undefined;
  };
  return new Map(
    window.spans.flatMap((span) => {
      const hasPin = span.blocks.some(isPinned);
      return span.blocks.map((block) => [block, protectionOf(block, span, hasPin)] as const);
    }),
  );
}

/** The salience of each message as it stands: the mean over its parts, weighted by their size. */
export function scoreMessages(asked: Job): MessageScore[] {
  const settings: Settings = { ...asked.context, disable: ['exact-repeats', 'terminal-noise'] };
  const context = createContext(asked.context, settings, asked.transcript);
  const job = { ...asked, context };
  const window = arriveAll(job);
  const ranked = saliences(window.blocks.map(itemOf), momentAfter(window.blocks, context), context);
  const salience = new Map(window.blocks.map((block, at) => [block, ranked[at]]));
  const protectionOf = protections(job, window);
  return [...blocksByMessage(window)].map(([message, blocks]) => {
    const weight = blocks.reduce((sum, block) => sum + block.tokensIn + 1, 0);
    const mean = (signal: keyof Salience): number =>
      blocks.reduce((sum, block) => sum + (salience.get(block)?.[signal] ?? 0) * (block.tokensIn + 1), 0) / weight;
    const protection = PROTECTIONS.find((kind) => blocks.some((block) => protectionOf.get(block) === kind));
    return {
      message,
      tokens: tokensOf(blocks),
      score: mean('score'),
      recency: mean('recency'),
      relevance: mean('relevance'),
      utility: mean('utility'),
      redundancy: mean('redundancy'),
      ...(protection && { protection }),
    };
  });
}
