// A provider that has an agent read long files, and bills it with a prompt cache that expires.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { pricedModel } from '../../src/models/prices.ts';
import { canonical, messagesOf } from '../support/wire.ts';
import { writeFiles } from './project.ts';
import { isForReply, sendReply } from './replies.ts';
import { CLOSING, isForSummary, SUMMARY } from './scripted-model.ts';

const WORDS =
  `the a of to each every order parcel harbour route driver invoice depot rate zone weight is was must may be
checked loaded held returned signed counted before after when unless early late heavy small northern customs`.split(
    /\s+/,
  );

/** Some 8,000 tokens, which is about the most that Codex takes from one command. */
function chapter(number) {
  let seed = number;
  const word = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return WORDS[seed % WORDS.length];
  };
  return Array.from({ length: 200 }, () => `${Array.from({ length: 34 }, word).join(' ')}.\n`).join('');
}

/** About as long as the summaries that the clients ask for. */
const CLIENTS_SUMMARY = `${SUMMARY}\n${chapter(9999).slice(0, 20_000)}`;

const counted = new Map();

/** For the tools and system text, and then after each message: a hash of the request so far, and its tokens. */
function prefixesOf(body, scale) {
  const { tools, instructions } = body;
  // Anthropic takes this block of Claude Code's as a header, and leaves it out of the prompt.
  const system = body.system?.filter(({ text }) => !text.startsWith('x-anthropic-billing-header:'));
  let prefix = { hash: '', tokens: 0 };
  return [{ tools, system, instructions }, ...messagesOf(body)].map(canonical).map((piece) => {
    const hash = createHash('sha1').update(piece).digest('hex');
    if (!counted.has(hash)) counted.set(hash, Math.ceil(countTokens(piece) * scale));
    prefix = {
      hash: createHash('sha1')
        .update(prefix.hash + hash)
        .digest('hex'),
      tokens: prefix.tokens + counted.get(hash),
    };
    return prefix;
  });
}

/** The bill is worked out here from list prices, so that it owes nothing to the code that reports the saving. */
function dollarsOf({ prices, cache, surcharge }, { input, cached, output }) {
  const isSurcharged = input > (surcharge?.above ?? Infinity);
  const inputUnits = (cached * cache.read + (input - cached) * cache.write) * (isSurcharged ? surcharge.factor : 1);
  return (inputUnits * prices.input + output * (isSurcharged ? prices.surchargedOutput : prices.output)) / 1e6;
}

export function billingModel(client, project) {
  const cache = new Set();
  /** Each has a `kind`: a `step` of the agent, our `summary`, or the client's own `compaction`. */
  const requests = [];
  let [read, toRead] = [0, 0];

  function kindOf({ headers, text }) {
    if (client.isCompaction(headers)) return 'compaction';
    return isForSummary(text) ? 'summary' : 'step';
  }

  function turnFor(kind) {
    if (kind === 'summary') return { text: SUMMARY, output: 1500 };
    if (kind === 'compaction')
      return { text: CLIENTS_SUMMARY, isCompaction: true, output: countTokens(CLIENTS_SUMMARY) };
    if (read === toRead) return { text: CLOSING, output: 100 };
    const path = join(project, `chapter-${++read}.txt`);
    writeFiles({ [path]: chapter(read) });
    return { call: client.read(path), output: 100 };
  }

  return {
    requests,
    /** The agent will read this many more files before it closes its turn. */
    willRead(files) {
      toRead += files;
    },
    expireCache: () => cache.clear(),
    answer(response, seen) {
      if (!isForReply(seen)) return response.writeHead(404).end();
      const body = JSON.parse(seen.text);
      const model = pricedModel(body.model);
      const prefixes = prefixesOf(body, model.tokenScale);
      const kind = kindOf(seen);
      const { output, ...turn } = turnFor(kind);
      const cached = prefixes.findLast(({ hash }) => cache.has(hash))?.tokens ?? 0;
      const usage = { input: prefixes.at(-1).tokens, cached, output };
      for (const { hash } of prefixes) cache.add(hash);
      const number = requests.push({ kind, ...usage, dollars: dollarsOf(model, usage) });
      sendReply(response, client.format, { url: seen.url, body }, { number, ...turn, usage });
    },
  };
}
