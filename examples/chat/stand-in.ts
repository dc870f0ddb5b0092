// What lets the example run with no model. Your own app needs none of it.
import type { Message, Model } from './model.ts';

const SCRIPTED = 'This reply is scripted.';
const LONGEST_QUOTE = 300;
/** Words count as the same if they begin with this many of the same letters, as "allergy" and "allergic" do. */
const STEM_LENGTH = 5;
/** Contextfold's own lines are in brackets or tags, and a quotation begins with a label such as "m12 user: ". */
const ADDED = /^\s*(\[.*\]|<.*>)$|^\s*m\d+ .*?: /gm;

const split = (text: string, granularity: 'word' | 'sentence'): Intl.SegmentData[] => [
  ...new Intl.Segmenter(undefined, { granularity }).segment(text),
];
const stemOf = (word: string): string => word.toLowerCase().slice(0, STEM_LENGTH);
const wordsOf = (text: string): string[] =>
  split(text, 'word').flatMap(({ segment, isWordLike }) => (isWordLike ? segment : []));

/** The statement in a request that has the most in common with the user's last words. Long and rare words count most. */
function closestStatement(messages: readonly Message[]): string | undefined {
  // Recalled turns follow the user's own words, in the same message.
  const [question] = (messages.at(-1)?.content ?? '').split('\n[contextfold');
  const said = messages.map(({ content }) => content.replace(ADDED, '')).join('\n');
  const lines = said.split('\n').filter((line) => !line.includes(SCRIPTED));
  const sentences = new Set(lines.flatMap((line) => split(line, 'sentence')).map(({ segment }) => segment.trim()));
  const statements = [...sentences]
    .filter((text) => !/[?？:]$/.test(text) && !question.includes(text))
    .map((text) => ({ text, stems: new Set(wordsOf(text).map(stemOf)), score: 0 }));
  for (const word of new Set(wordsOf(question))) {
    const holders = statements.filter(({ stems }) => stems.has(stemOf(word)));
    for (const holder of holders) holder.score += word.length * Math.log(1 + statements.length / holders.length);
  }
  return statements.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0]?.text;
}

function shortened(text: string): string {
  const end = split(text, 'word').find(({ index }) => index >= LONGEST_QUOTE)?.index;
  return end ? `${text.slice(0, end)}…` : text;
}

/** Takes the place of a model. It can only quote its request, which shows what a model would have had to go on. */
export const standIn: Model = async function* (messages, signal) {
  const statement = closestStatement(messages);
  const finding = statement
    ? `The closest thing in my request is: “${shortened(statement)}”`
    : 'Nothing earlier in my request bears on that.';
  for (const content of `${SCRIPTED} ${finding}`.split(/(?<= )/)) {
    await new Promise((resolve) => setTimeout(resolve, 10));
    signal.throwIfAborted();
    yield { content };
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
