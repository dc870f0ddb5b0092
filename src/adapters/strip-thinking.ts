import { countRequestOn } from '../api.ts';
import type { FormatName, Json } from '../formats/format.ts';
import { readTranscript } from '../formats/read.ts';
import { fieldsOf, nameOf, objectsIn, without } from '../formats/shape.ts';
import type { Compacted, Edit } from '../report.ts';
import type { CompactedCall } from './compacting.ts';

/** An item of OpenAI's that has its id demands the reasoning that came before it. */
function withoutItemIds(message: Json, format: FormatName): Json {
  if (format === 'openai-responses')
    return /message|function_call$|custom_tool_call$/.test(nameOf(message.type)) ? without(message, 'id') : message;
  if (format !== 'ai-sdk') return message;
  const content = objectsIn(message.content).map((part) => {
    const options = fieldsOf(part.providerOptions);
    const openai = fieldsOf(options.openai);
    return openai.itemId && !part.providerExecuted
      ? { ...part, providerOptions: { ...options, openai: without(openai, 'itemId') } }
      : part;
  });
  return { ...message, content };
}

/**
 * Removes what thinking is left of the input's first `end` messages. It runs after the fold, so that it moves no cut:
 * what precedes the newer thinking stays as it was when that thinking was signed.
 */
export function stripThinking(compacted: CompactedCall, end: number): Compacted<Json> {
  const { body, report, options, tokenizer } = compacted;
  const { messages, format, listKey, withMessages } = readTranscript(body, report.format);
  const kept: Json[] = [];
  const sources: number[] = [];
  let first: number | undefined;
  let hasLostThinking = false;
  for (const [index, message] of messages.entries()) {
    const source = report.sources[index];
    const changes = message.parts.flatMap((part) => (part.kind === 'thinking' && source < end ? [{ part }] : []));
    if (changes.length) first ??= source;
    hasLostThinking = message.role === 'model' && (hasLostThinking || changes.length > 0);
    if (changes.length && changes.length === message.parts.length) continue;
    const raw = changes.length ? format.rewrite(message, changes) : message.raw;
    kept.push(hasLostThinking ? withoutItemIds(raw, format.name) : raw);
    sources.push(source);
  }
  if (first === undefined) return compacted;

  const stripped = withMessages(kept) as Json;
  const tokensAfter = countRequestOn(tokenizer)(stripped, options).total;
  const edit: Edit = {
    message: first,
    path: `${listKey}[${first}]`,
    action: 'removed',
    pass: 'bound-thinking',
    reason: 'from here on, thinking that was signed for a different history',
    tokensSaved: report.tokensAfter - tokensAfter,
    lossless: false,
  };
  const fits = tokensAfter <= (report.budget ?? Number.POSITIVE_INFINITY);
  const floor = fits ? undefined : report.floor;
  return { body: stripped, report: { ...report, fits, floor, tokensAfter, sources, edits: [...report.edits, edit] } };
}
