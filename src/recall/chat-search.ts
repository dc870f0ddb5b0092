// Which pieces of a chat bear on a new message.
import { sentencesOf } from '../text/sentences.ts';
import type { ChatIndex, Matches } from './chat-index.ts';
import { isAsking } from './lasting.ts';
import { ASIDE_SHARE, LENGTHS, QUESTION_COVERAGE, STATEMENT_COVERAGE, STATEMENT_RARITY, SUBJECTS } from './tuning.ts';

export interface Found {
  /** The positions of the best match and of the latest mention of each subject. They may take all the room. */
  readonly leading: readonly number[];
  /** Those of all matches, best first, and the share of the room that they may fill. */
  readonly matches: readonly number[];
  readonly share: number;
}

/** Of a message's questions, this many of the last are looked up. */
const MOST_QUESTIONS = 4;
/** A capitalised word inside a sentence. */
const NAME = /(?<=\p{L} )\p{Lu}\p{L}+/gu;

/** The ends of a long message, without the paste that is likely between them. */
export const ownWordsOf = (text: string): string =>
  text.length > 2 * LENGTHS.ownWords ? `${text.slice(0, LENGTHS.ownWords)}\n${text.slice(-LENGTHS.ownWords)}` : text;

export const questionsIn = (text: string): string[] => sentencesOf(ownWordsOf(text)).filter(isAsking);

const isClose = ({ rarity, coverage }: Matches): boolean =>
  rarity >= STATEMENT_RARITY && coverage >= STATEMENT_COVERAGE;

export function searchChat(index: ChatIndex, message: string): Found {
  const query = ownWordsOf(message);
  const questions = questionsIn(query).slice(-MOST_QUESTIONS);
  const asked = questions.join(' ');
  const answered = questions
    .map((question) => index.match(question, true))
    .filter(({ coverage }) => coverage >= QUESTION_COVERAGE);
  // The rest of the message says what a question such as "What was it called?" is about.
  const whole = answered.length && asked === query ? [] : [index.match(query, false)];
  // Each query counts the same, however many words it has, so that one question does not crowd out another.
  const ranks = new Map<number, number>();
  for (const { shares } of answered.length || isClose(whole[0]) ? [...answered, ...whole] : [])
    for (const [position, share] of shares) ranks.set(position, (ranks.get(position) ?? 0) + share);
  const matches = [...ranks].sort((a, b) => b[1] - a[1] || b[0] - a[0]).map(([position]) => position);
  const askedShare = Math.min(1, asked.length / query.length);
  const latest = index.latestMentions(asked || (query.match(NAME) ?? []).join(' '));
  return {
    leading: [...matches.slice(0, 1), ...latest.slice(0, SUBJECTS)],
    matches: [...latest, ...matches],
    // People end most remarks with a question for politeness, so the room falls fast as the question's part does.
    share: Math.max(ASIDE_SHARE, answered.length ? askedShare * askedShare : 0),
  };
}
