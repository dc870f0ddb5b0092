import type { LiveConversation } from '../../src/cli/wrap/live-data.ts';
import { readTranscript } from '../../src/formats/read.ts';
import { countRequest } from '../../src/index.ts';
import { type Input, type Recording, readInput } from '../../src/input/read.ts';
import { writeJsonLine } from '../../src/input/write.ts';
import { withoutClosingReply } from '../../src/replay/closing-reply.ts';
import { lastRequestOf, replay, replayOptionsFor } from '../../src/replay/replay.ts';
import { plural } from '../../src/replay/wording.ts';
import type { Compacted } from '../../src/report.ts';
import { Comparison } from './comparison.ts';
import { firstBudget } from './first-budget.ts';
import type { Answer, Call, Calls, Loaded, Result, Settings } from './protocol.ts';
import { race } from './race.ts';
import { sampleConversation } from './sample.ts';
import { wholeMessages } from './texts.ts';

// A page opens a conversation before it makes any other call. A file that cannot be read leaves these as they were.
let input: Input;
let recording: Recording;
let shown: Comparison;

function labelOf({ title, request }: Recording, index: number): string {
  return title
    ? `${title} (${plural(readTranscript(request).messages.length, 'message')})`
    : `Conversation ${index + 1}`;
}

function choose(file: Input, choice: number): Loaded {
  const whole = readTranscript(file.recordings[choice].request);
  const { model, format } = whole;
  const last = new Comparison(withoutClosingReply(whole), format.name);
  [input, recording, shown] = [file, file.recordings[choice], last];
  const facts = [file.kind, plural(wholeMessages(whole).length, 'message'), format.name, model];
  const hasClosingReply = last.transcript.messages.length < whole.messages.length;
  const notes = [...file.notes, hasClosingReply && 'The last reply is not listed, since no request held it.'];
  return { about: [...facts, ...notes].filter(Boolean).join(' · '), model, messages: last.views };
}

const lastRequest = (settings: Settings): Compacted<unknown> =>
  lastRequestOf(recording.request, replayOptionsFor(recording, settings));

function resultOf(compacted: Compacted<unknown>, model: string | undefined): Result {
  const { format, budget, floor, tokensBefore, exact } = compacted.report;
  // An adapter may add to a request after it has been compacted, so the report's own count can be short.
  const sent = countRequest(compacted.body, { format, model });
  return {
    report: { budget, floor, tokensBefore, tokensAfter: sent.total, exact },
    before: countRequest(shown.request, { format, model }).breakdown,
    after: sent.breakdown,
    outcomes: shown.compareWith(compacted, model),
  };
}

const calls: Calls = {
  async open(file, choice) {
    const read = await readInput((file ?? new Blob([JSON.stringify(sampleConversation())])).stream());
    return { ...choose(read, choice), choices: read.recordings.map(labelOf) };
  },
  choose: (choice) => choose(input, choice),
  firstBudget: (settings) =>
    firstBudget(recording, countRequest(shown.request, { model: settings.model }).total, settings),
  compact: (settings) => resultOf(lastRequest(settings), settings.model),
  replay: (settings) => replay(recording.request, replayOptionsFor(recording, settings)),
  download: (settings) => new Blob([writeJsonLine(lastRequest(settings).body), '\n'], { type: 'application/json' }),
  race: (settings) => race(shown.request, shown.texts, settings),
  async follow(json, model) {
    const { request, sent, report, summary }: LiveConversation = JSON.parse(await json.text());
    shown = new Comparison(request, report.format);
    return { ...resultOf({ body: sent, report }, model), messages: shown.views, lastCut: report.cuts.at(-1), summary };
  },
  detail: (message) => shown.detail(message),
  sections: () => shown.sections(),
  search: (text) => shown.search(text),
  recall: (referenceOrQuery) => shown.recall(referenceOrQuery),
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
