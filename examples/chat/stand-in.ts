// What lets the example run with no model. Your own app needs none of it.
import type { Message, Model } from './model.ts';

const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu));

/** The line of a request that has the rarest words in common with what the user has just said. */
function closestLine(messages: readonly Message[]): string | undefined {
  const lines = messages.filter(({ role }) => role === 'user').flatMap(({ content }) => content.trim().split('\n'));
  // Recalled turns follow the user's own words, in the same message.
  const [question] = (messages.at(-1)?.content ?? '').trim().split('\n');
  const candidates = lines
    .filter((line) => line !== question)
    .map((line) => ({ line, words: wordsOf(line), score: 0 }));
  for (const word of wordsOf(question)) {
    const holders = candidates.filter(({ words }) => words.has(word));
    for (const holder of holders) holder.score += 1 / holders.length;
  }
  return candidates.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0]?.line;
}

/** Takes the place of a model. It can only quote its request, which shows what a model would have had to go on. */
export const standIn: Model = async function* (messages, signal) {
  const line = closestLine(messages)?.slice(0, 300);
  const reply = `This reply is scripted. ${line ? `The closest thing in my request is: “${line}”` : 'Nothing earlier in my request bears on that.'}`;
  for (const word of reply.split(/(?<= )/)) {
    await new Promise((resolve) => setTimeout(resolve, 10));
    signal.throwIfAborted();
    yield word;
  }
};

const STOPS = [
  ['Ghent', 'the Castle of the Counts'],
  ['Lille', 'the Old Stock Exchange'],
  ['Reims', 'the cathedral'],
  ['Nancy', 'Place Stanislas'],
  ['Basel', 'the ferries over the Rhine'],
  ['Bern', 'the clock tower'],
  ['Aosta', 'the Roman theatre'],
  ['Turin', 'the Egyptian Museum'],
  ['Genoa', 'the old harbour'],
  ['Lucca', 'the town walls'],
  ['Siena', 'the Piazza del Campo'],
  ['Perugia', 'the Etruscan arch'],
  ['Ravenna', 'the mosaics'],
  ['Padua', 'the botanical garden'],
  ['Trieste', 'the coffee houses'],
  ['Graz', 'the castle hill'],
  ['Linz', 'the main square'],
  ['Passau', 'the meeting of the three rivers'],
  ['Bamberg', 'the old town hall'],
  ['Trier', 'the Porta Nigra'],
];

const ASIDES: Record<number, string> = {
  1: ' I am allergic to walnuts, so never suggest a dish with them.',
  4: ' Our booking for the whole trip is TRIP-4128.',
};

/** An invented message and its reply, to fill the conversation without typing. */
export function sampleTurn(turn: number): Message[] {
  const [town, sight] = STOPS[turn % STOPS.length];
  const aside = ASIDES[turn] ?? '';
  return [
    {
      role: 'user',
      content: `On day ${turn + 1} we reach ${town} at ${9 + (turn % 8)}:30, with two bicycles.${aside} What is worth seeing there?`,
    },
    {
      role: 'assistant',
      content: `In ${town}, start with ${sight}. Leave the bags at the hotel first, since most will hold them before check-in. The centre is easier on foot than by bicycle, and you will have time for a slow walk before dinner.`,
    },
  ];
}
