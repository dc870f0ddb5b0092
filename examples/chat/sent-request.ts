import type { Prepared } from 'contextfold/conversation/lite';
import type { Message } from './model.ts';

/** How much of a stored message a request held. */
export type Fate = 'whole' | 'shortened' | 'recalled' | 'partly-recalled' | 'quoted' | 'partly-quoted' | 'left-out';

/** A request as it went to the model, kept so that the page can show what the model knew. */
export interface SentRequest {
  readonly messages: readonly Message[];
  readonly tokens: number;
  readonly budget: number;
  /** Why it is over the budget, if it is. */
  readonly excess?: string;
  /** One for each message that the conversation held at the time. */
  readonly fates: readonly Fate[];
}

const withoutSpaces = (text: string): string => text.replace(/\s/g, '');

export function describeRequest(
  prepared: Prepared<{ messages: Message[] }>,
  history: readonly Message[],
  budget: number,
): SentRequest {
  const { body, sources, shortened, recalled, tokens, floor } = prepared;
  const sent = new Set(sources);
  const text = body.messages.map(({ content }) => content).join('\n');
  // The default summary and chat memory quote on lines such as "m12 user: I am allergic to walnuts."
  const quotations = Map.groupBy(text.matchAll(/^m(\d+) .*?: (.*(?:\n {2}.*)*)/gm), ([, index]) => Number(index));

  const fates = history.map(({ content }, index): Fate => {
    const quoted = quotations.get(index)?.map(([, , words]) => words);
    const isInFull = withoutSpaces(quoted?.join('') ?? '').includes(withoutSpaces(content));
    if (recalled.includes(index)) return isInFull ? 'recalled' : 'partly-recalled';
    if (sent.has(index)) return shortened.includes(index) ? 'shortened' : 'whole';
    if (!quoted) return 'left-out';
    return isInFull ? 'quoted' : 'partly-quoted';
  });
  return { messages: body.messages, tokens, budget, excess: floor?.message, fates };
}
