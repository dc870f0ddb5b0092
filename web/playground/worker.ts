import type { Transcript } from '../../src/formats/format.ts';
import { readTranscript } from '../../src/formats/read.ts';
import { groupMessages } from '../../src/history/units.ts';
import { type Compacted, compact, countRequest, type MessageScore, type RequestCount, score } from '../../src/index.ts';
import { type Input, readInput } from '../../src/input/read.ts';
import { writeJsonLine } from '../../src/input/write.ts';
import { replay } from '../../src/replay/replay.ts';
import { plural } from '../../src/replay/wording.ts';
import { messageText, outcomesOf, viewOf } from './describe.ts';
import type { Answer, Call, Calls, Loaded } from './protocol.ts';
import { race } from './race.ts';
import { sampleConversation } from './sample.ts';

interface Session {
  readonly input: Input;
  readonly request: unknown;
  readonly transcript: Transcript;
  readonly count: RequestCount;
  readonly scores: readonly MessageScore[];
  latest?: Compacted<unknown>;
}

/** The page opens the sample before it makes any other call. A file that cannot be read leaves this as it was. */
let session: Session;

function start(input: Input, index: number): Loaded {
  const request = input.requests[index];
  const transcript = readTranscript(request);
  const count = countRequest(request);
  const scores = score(request);
  const { callOf } = groupMessages(transcript.messages);
  session = { input, request, transcript, count, scores };
  const facts = [input.kind, plural(count.messages, 'message'), count.format, transcript.model];
  return {
    choices: input.requests.length,
    about: [...facts, ...input.notes].filter(Boolean).join(' · '),
    tokens: count.total,
    messages: transcript.messages.map((message, i) => viewOf(message, callOf, scores[i])),
  };
}

const calls: Calls = {
  open: async (file = new Blob([JSON.stringify(sampleConversation())])) => start(await readInput(file.stream()), 0),
  choose: (index) => start(session.input, index),
  compact(settings) {
    session.latest = compact(session.request, settings);
    const { body, report } = session.latest;
    const { fits, floor, tokensBefore, tokensAfter, exact, engine } = report;
    return {
      report: { fits, floor, tokensBefore, tokensAfter, exact, engine },
      before: session.count.breakdown,
      after: countRequest(body, { format: report.format }).breakdown,
      outcomes: outcomesOf(report, session.scores),
    };
  },
  replay: (settings, { read, write }) =>
    replay(session.request, { ...settings, modelInfo: { cacheRead: read, cacheWrite: write } }),
  detail(index) {
    const { transcript, latest } = session;
    const original = messageText(transcript.messages[index]);
    const place = latest?.report.sources.indexOf(index) ?? -1;
    const sent =
      place < 0 ? original : messageText(readTranscript(latest?.body, transcript.format.name).messages[place]);
    return sent === original ? { original } : { original, sent };
  },
  download: (settings) =>
    new Blob([writeJsonLine(compact(session.request, settings).body), '\n'], { type: 'application/json' }),
  race: (settings) => race(session.request, session.transcript.messages.map(messageText), settings),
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
