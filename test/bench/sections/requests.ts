// What one request costs, beside work that any program does with it.
import * as gpt from 'gpt-tokenizer/encoding/o200k_base';
import { importBundled } from '../bundle.ts';
import { longOnes, requestsOf, type Transcript } from '../corpus.ts';
import { bestOf, encode, figure, median, progress, type Run, table, timed, times } from '../measure.ts';
import { conversation } from '../synthetic.ts';

const { BUDGET, compact, compactBytes, forgetEverything, roundTripBytes } = await importBundled('library.ts');

const CHAT_BUDGET = 4000;
const CROWD = { conversations: 24, calls: 145, turns: 4 };

/** The mean over the conversations of each figure's best round. */
async function means(rounds: number, transcripts: Transcript[], measurementsFor) {
  const all = transcripts.map(measurementsFor);
  // The first pass over all of them only warms up the code.
  for (const measurements of all) await bestOf(1, measurements);
  const sums = {};
  for (const measurements of all)
    for (const figures of Object.values(await bestOf(rounds, measurements)))
      for (const [name, ms] of Object.entries(figures)) sums[name] = (sums[name] ?? 0) + ms / all.length;
  return sums;
}

function counting({ texts }: Transcript) {
  return async () => {
    gpt.clearMergeCache();
    return {
      counting: await timed(() => texts.map((text) => gpt.countTokens(text, { disallowedSpecial: new Set() }))),
    };
  };
}

/** Times `work` on a conversation's last request but one with empty caches, and then on its last. */
function coldAndNext(name: string, engine: string, [previous, last], work) {
  return async () => {
    forgetEverything(engine);
    return { [`${name} cold`]: await timed(() => work(previous)), [`${name} next`]: await timed(() => work(last)) };
  };
}

const lastTwo = (transcript: Transcript) => {
  const requests = requestsOf(transcript);
  return [requests.at(-2) ?? requests[0], requests.at(-1)].map((request) => JSON.stringify(request));
};

function ofAgent(transcript: Transcript) {
  const texts = lastTwo(transcript);
  const [bodies, bytes] = [texts.map((text) => JSON.parse(text)), texts.map(encode)];
  const on = (engine) => coldAndNext(engine, engine, bodies, (body) => compact(body, { budget: BUDGET, engine }));
  return {
    wasm: on('wasm'),
    js: on('js'),
    bytes: coldAndNext('bytes', 'wasm', bytes, (each) => compactBytes(each, 'wasm')),
    roundTrip: async () => ({ roundTrip: await timed(() => roundTripBytes(bytes[1])) }),
    counting: counting(transcript),
  };
}

function ofChat(transcript: Transcript) {
  const bodies = lastTwo(transcript).map((text) => JSON.parse(text));
  const wasm = coldAndNext('wasm', 'wasm', bodies, (body) => compact(body, { budget: CHAT_BUDGET }));
  return { wasm, counting: counting(transcript) };
}

/** The mean time of a next request when so many long conversations take turns. */
function inCrowdOf(count: number) {
  const { calls, turns } = CROWD;
  const all = Array.from({ length: count }, (_, seed) => conversation(100 + seed, calls + turns));
  const turn = (at) => all.map((each) => ({ ...each, messages: each.messages.slice(0, 2 * (calls + at) + 1) }));
  const send = (requests) => requests.map((request) => compact(request, { budget: BUDGET }));
  return async () => {
    forgetEverything('wasm');
    send(turn(0));
    const later = Array.from({ length: turns }, (_, at) => turn(at + 1)).flat();
    // Some requests make a cut. The median leaves those out, of which a small crowd may have none.
    const spent = [];
    for (const request of later) spent.push(await timed(() => send([request])));
    return { ms: median(spent) };
  };
}

export async function requests({ corpus, rounds }: Run): Promise<string> {
  progress('Requests of agents');
  const agent = await means(rounds, longOnes(corpus), ofAgent);
  progress('Requests of chats');
  const chat = await means(rounds, corpus.chats, ofChat);
  progress('Many conversations');
  const { few, many } = await bestOf(rounds, { few: inCrowdOf(2), many: inCrowdOf(CROWD.conversations) });

  const row = (name, ms, other, against) => [name, figure(ms), times(ms / other), against];
  const rows = [
    row('An agent, cold', agent['wasm cold'], agent.counting, "gpt-tokenizer's count"),
    row('The same on the JS engine', agent['js cold'], agent['wasm cold'], 'WASM'),
    row('An agent, next request', agent['wasm next'], agent.counting, "gpt-tokenizer's count"),
    row('`/v1/compact` from bytes to bytes, cold', agent['bytes cold'], agent.roundTrip, 'a JSON round trip'),
    row('The same, next request', agent['bytes next'], agent.roundTrip, 'a JSON round trip'),
    row('A chat, cold', chat['wasm cold'], chat.counting, "gpt-tokenizer's count"),
    row('A chat, next request', chat['wasm next'], chat.counting, "gpt-tokenizer's count"),
    row(`A next request among ${CROWD.conversations} long conversations`, many.ms, few.ms, 'one among 2'),
  ];
  const input = `The agents are ${corpus.long.length} of ${corpus.label}, and the chats ${corpus.chats.length} ${corpus.chatLabel} ones.`;
  return `${table(['Request', 'ms', 'Ratio', 'To'], rows)}\n\n${input}`;
}
