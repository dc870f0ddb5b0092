import type { Transcript } from '../../src/formats/format.ts';
import { readTranscript } from '../../src/formats/read.ts';
import { groupMessages } from '../../src/history/units.ts';
import { compact, countRequest, type MessageScore, type RequestCount, recall, score } from '../../src/index.ts';
import { readInput } from '../../src/input/read.ts';
import { writeJsonLine } from '../../src/input/write.ts';
import { plural } from '../../src/replay/wording.ts';
import { heldMessages, messageText, outcomesOf, sectionsOf, viewOf, wholeMessages, wholeScores } from './describe.ts';
import { firstBudget, replayCompact } from './pricing.ts';
import type { Answer, Call, Calls } from './protocol.ts';
import { race } from './race.ts';
import { sampleConversation } from './sample.ts';

/** The conversation's tokens, which depend on the model. */
interface Measures {
  readonly model: string | undefined;
  readonly count: RequestCount;
  readonly scores: readonly MessageScore[];
}

interface Session {
  readonly request: unknown;
  readonly transcript: Transcript;
  readonly texts: readonly string[];
  measures: Measures;
  latest?: { readonly sent: Transcript; readonly held: readonly number[][] };
}

/** The page opens a conversation before it makes any other call. A file that cannot be read leaves this as it was. */
let session: Session;

function measure(request: unknown, model?: string): Measures {
  return { model, count: countRequest(request, { model }), scores: wholeScores(score(request, { model })) };
}

const calls: Calls = {
  async open(file, choice) {
    const input = await readInput((file ?? new Blob([JSON.stringify(sampleConversation())])).stream());
    const { request } = input.recordings[choice];
    const transcript = readTranscript(request);
    const { model, format } = transcript;
    const messages = wholeMessages(transcript);
    const measures = measure(request);
    const { callOf } = groupMessages(transcript.messages);
    session = { request, transcript, texts: messages.map(messageText), measures };
    const facts = [input.kind, plural(messages.length, 'message'), format.name, model];
    return {
      choices: input.recordings.length,
      about: [...facts, ...input.notes].filter(Boolean).join(' · '),
      model,
      messages: messages.map((message, i) => viewOf(message, callOf, measures.scores[i])),
    };
  },
  firstBudget: () => firstBudget(session.request, session.measures.count.total),
  compact(settings) {
    const { model } = settings;
    if (model !== session.measures.model) session.measures = measure(session.request, model);
    const { body, report } = compact(session.request, settings);
    const { format, budget, floor, tokensBefore, tokensAfter, exact } = report;
    session.latest = { sent: readTranscript(body, format), held: heldMessages(report) };
    return {
      report: { budget, floor, tokensBefore, tokensAfter, exact },
      before: session.measures.count.breakdown,
      after: countRequest(body, { format, model }).breakdown,
      outcomes: outcomesOf(report, session.measures.scores),
    };
  },
  replay: (settings) => replayCompact(session.request, settings),
  detail(index) {
    const { texts, latest } = session;
    const original = texts[index];
    const message = latest && wholeMessages(latest.sent)[latest.held.findIndex((held) => held.includes(index))];
    const sent = message && messageText(message);
    return sent === original ? { original } : { original, sent };
  },
  sections: () => (session.latest ? sectionsOf(session.latest.sent, session.latest.held, session.texts) : []),
  search(text) {
    const wanted = text.toLowerCase();
    return session.texts.flatMap((each, index) => (each.toLowerCase().includes(wanted) ? index : []));
  },
  recall(referenceOrQuery) {
    const { text, passages } = recall(session.request, referenceOrQuery);
    const messages = passages.map(({ message }) => session.transcript.split?.origins[message] ?? message);
    return { text, messages: [...new Set(messages)] };
  },
  download: (settings) =>
    new Blob([writeJsonLine(compact(session.request, settings).body), '\n'], { type: 'application/json' }),
  race: (settings) => race(session.request, session.texts, settings),
};

async function answer({ id, name, args }: Call): Promise<Answer> {
  try {
    return { id, value: await (calls[name] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    return { id, error: error instanceof Error ? error.message : String(error) };
  }
}

// Calls are answered in order, so that a small file opened after a large one is the one that stays.
let queue: Promise<void> = Promise.resolve();
addEventListener('message', ({ data }: MessageEvent<Call>) => {
  queue = queue.then(async () => postMessage(await answer(data)));
});
