import { ContextfoldError } from '../errors.ts';
import type { FormatName, Json } from '../formats/format.ts';
import { readTranscript } from '../formats/read.ts';
import type { ModelSettings } from './options.ts';
import { post, Refusal, type Target } from './post.ts';
import { closingInstruction, stretchEnd, transcriptOf, transcriptPrompt } from './prompt.ts';
import { unconstrained, withInstruction } from './request.ts';
import type { Summariser, SummaryInput } from './summariser.ts';

/** The share of the window that is filled, as the summariser's tokenizer may need half as much again as ours. */
const WINDOW_SHARE = 0.6;
const PROMPT_TOKENS = 250;
const SMALLEST_STRETCH = 200;

export interface Reply {
  readonly text: string;
  readonly complete: boolean;
}

/** What differs between providers. */
export interface Dialect extends Target {
  readonly format: FormatName;
  /** The fields of the conversation's request that its cache depends on. Nothing else of it is passed on. */
  readonly prefixFields: readonly string[];
  /** Whether the provider would leave this tool to the caller, and not run it on the summariser's account. */
  isCallerTool(tool: Json): boolean;
  limit(tokens: number, prefix: Json): Json;
  read(reply: Json): Reply;
}

const isUsable = ({ text, complete }: Reply): boolean => complete && text.trim() !== '';

/** The conversation's own request, if this model has been reading it and so has it cached. */
function cachedPrefix(dialect: Dialect, { model, window }: ModelSettings, input: SummaryInput): Json | undefined {
  const { request, format, requestTokens, maxTokens } = input;
  const { tools = [] } = request;
  const isSame = format === dialect.format && request.model === model;
  const isSafe = Array.isArray(tools) && tools.every((tool) => dialect.isCallerTool(tool ?? {}));
  if (!isSame || !isSafe || requestTokens + 2 * maxTokens + PROMPT_TOKENS > window) return undefined;
  return unconstrained(Object.fromEntries(['messages', ...dialect.prefixFields].map((name) => [name, request[name]])));
}

/** Extends the cached request where it can. Otherwise it reads the range as text, in as many steps as it takes. */
export function modelSummariser(dialect: Dialect, settings: ModelSettings): Summariser {
  return async (input) => {
    const { countTokens, signal } = input;
    const tokens = Math.min(input.maxTokens, Math.floor(settings.window / 8));

    async function ask(prefix: Json, content: string): Promise<Reply> {
      const messages = prefix.messages
        ? withInstruction(readTranscript(prefix, dialect.format), content)
        : [{ role: 'user', content }];
      const body = { ...prefix, ...dialect.limit(tokens, prefix), ...settings.body, model: settings.model, messages };
      return dialect.read(await post(dialect, body, settings, signal));
    }

    const prefix = cachedPrefix(dialect, settings, input);
    if (prefix) {
      // With its tools at hand the model may call one, and the provider may refuse what the caller stored.
      const reply = await ask(prefix, closingInstruction(tokens)).catch((error) => {
        if (!(error instanceof Refusal)) throw error;
      });
      if (reply && isUsable(reply)) return reply;
    }

    const transcript = transcriptOf(input.messages);
    let summary = input.previous;
    let available = settings.window * WINDOW_SHARE - tokens - PROMPT_TOKENS;
    for (let start = 0; start < transcript.length; ) {
      const stretchTokens = Math.floor(available - countTokens(summary ?? ''));
      if (stretchTokens < SMALLEST_STRETCH) {
        throw new ContextfoldError('summary', "the summariser's window is too small for the summary so far");
      }
      const end = stretchEnd(transcript, start, stretchTokens, countTokens);
      const stretch = transcript.slice(start, end);
      try {
        const reply = await ask({}, transcriptPrompt(summary, stretch, tokens));
        if (!isUsable(reply)) return reply;
        [summary, start] = [reply.text, end];
      } catch (error) {
        if (!(error instanceof Refusal && error.isOverflow)) throw error;
        available = countTokens(summary ?? '') + countTokens(stretch) / 2;
      }
    }
    return summary ?? '';
  };
}

export function endpoint(baseUrl: string, path: string): string {
  const url = new URL(baseUrl);
  const base = url.pathname.replace(/\/+$/, '');
  // People paste the whole address as often as its base, and with `/v1` as often as without.
  const overlap = [path, path.slice(0, path.lastIndexOf('/'))].find((start) => base.endsWith(start)) ?? '';
  url.pathname = base + path.slice(overlap.length);
  return url.href;
}
