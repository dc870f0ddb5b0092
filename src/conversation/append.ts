import { ContextfoldError } from '../errors.ts';
import { detectFormat, messageFormat } from '../formats/detect.ts';
import type { FormatName, Json, Message } from '../formats/format.ts';
import { FORMATS, readTranscript } from '../formats/read.ts';
import { isObject, objectsAt, wrongShape } from '../formats/shape.ts';
import { checkKey, type KeyUse } from './idempotency.ts';
import type { EventBody } from './log/events.ts';
import type { Log } from './log/log.ts';
import { creation, revisionOf, type State } from './log/state.ts';
import { placeReply } from './log/unanswered.ts';
import type { AppendOptions } from './options.ts';
import { requestFields } from './view.ts';

export interface Appended {
  /** The index of the first message that was appended. */
  readonly index: number;
  /** How many messages the history holds now. */
  readonly length: number;
  /** The key had been used for these messages, so nothing was added. */
  readonly duplicate: boolean;
}

interface Batch {
  readonly messages: readonly Json[];
  readonly fields: Json;
  /** The field that listed the messages, for paths. */
  readonly listKey: string;
  /** The format that the batch can only be in, if there is one. */
  readonly format: FormatName | undefined;
}

/** Every format's messages may be listed in `messages`, as well as in its own field. */
function readBatch(input: unknown): Batch {
  if (!Array.isArray(input) && !isObject(input)) throw wrongShape('', 'an array of messages or a request body', input);
  if (isObject(input) && input.messages === undefined) {
    const { messages, listKey, format } = readTranscript(input);
    const { [listKey]: _, ...fields } = input;
    return { messages: messages.map(({ raw }) => raw), fields, listKey, format: format.name };
  }
  const listKey = isObject(input) ? 'messages' : '';
  const { messages: list, ...fields } = isObject(input) ? input : { messages: input };
  const messages = objectsAt(list, listKey, 'an array');
  return { messages, fields, listKey, format: messages.map(messageFormat).find(Boolean) };
}

function readAs(format: FormatName, { messages, listKey }: Batch): Message[] {
  return messages.map((raw, index) => FORMATS[format].readMessage(raw, `${listKey}[${index}]`));
}

function countPaired(messages: readonly Message[]): number {
  return messages.flatMap(({ parts }) => parts).filter(({ kind }) => kind === 'call' || kind === 'result').length;
}

function otherFormat(held: FormatName, given: FormatName): ContextfoldError {
  return new ContextfoldError('conflict', `this conversation holds ${held} messages, not ${given}`, { path: 'format' });
}

/** Decides the format, and refuses a batch that would leave the conversation unreadable in it. */
async function formatEvents(log: Log, state: State, batch: Batch, named?: FormatName): Promise<EventBody[]> {
  if (FORMATS[named ?? batch.format ?? state.format].split) {
    const message = "the AI SDK's UI messages cannot be stored; pass them through convertToModelMessages first";
    throw new ContextfoldError('invalid_request', message, { path: batch.listKey });
  }
  if (state.settled) {
    if (named && named !== state.format) throw otherFormat(state.format, named);
    const paired = countPaired(readAs(state.format, batch));
    // Read in the wrong format, calls and results pass for unknown blocks, and a compaction could part them.
    const isOther = !named && batch.format && batch.format !== state.format;
    if (isOther && countPaired(readAs(batch.format, batch)) > paired) throw otherFormat(state.format, batch.format);
    return [];
  }
  const settled = named ?? batch.format;
  let format = settled ?? state.format;
  if (!settled && state.request === null) {
    const first = await log.history(state, 0, Math.min(1, state.length));
    format = detectFormat({ ...batch.fields, messages: [...first.map(({ message }) => message), ...batch.messages] });
  }
  readAs(format, batch);
  if (format !== state.format) {
    for await (const earlier of log.batches(state, 0, state.length)) {
      try {
        for (const { message } of earlier) FORMATS[format].readMessage(message, '');
      } catch {
        throw otherFormat(state.format, format);
      }
    }
  }
  const isNews = settled || format !== state.format;
  return isNews ? [{ type: 'conversation/format', format, settled: Boolean(settled) }] : [];
}

/** The fields of a batch replace those of the same name, and `null` removes one. */
async function requestEvents(log: Log, state: State, format: FormatName, given: Json): Promise<EventBody[]> {
  if (!Object.keys(given).length) return [];
  const before = await requestFields(log, state);
  const fields = { ...before, ...given };
  for (const name of Object.keys(given)) if (given[name] === null) delete fields[name];
  if (log.json.stringify(fields) === log.json.stringify(before)) return [];
  const prefixOf = (body: Json): string =>
    JSON.stringify(FORMATS[format].readHead(body), (key, value) => (key === 'cache_control' ? undefined : value));
  return [{ type: 'conversation/request', fields, newPrefix: prefixOf(fields) !== prefixOf(before) }];
}

/** Appends all of a batch or none of it, and creates the conversation if need be. */
export async function append(log: Log, input: unknown, options: AppendOptions): Promise<Appended> {
  // A copy, made before the first await: what is checked is what is stored, whatever the caller does to its objects.
  const { copy = (value: unknown) => log.json.parse(log.json.stringify(value)) } = log.json;
  const batch = readBatch(typeof input === 'object' ? copy(input) : input);
  const { key } = options;
  let [index, duplicate] = [0, false];

  const { length } = await log.update(async (state) => {
    const use: KeyUse =
      key === undefined ? { held: 0, index: state.length } : await checkKey(log, state, key, batch.messages);
    const messages = batch.messages.slice(use.held);
    [index, duplicate] = [use.index, use.held > 0 && !messages.length];
    if (duplicate) return [];
    const events = [...creation(state), ...(await formatEvents(log, state, batch, options.format))];
    const format = events.find((event) => event.type === 'conversation/format')?.format ?? state.format;
    events.push(...(await requestEvents(log, state, format, batch.fields)));

    // Unless the caller knows better, messages that come with new fields were made under those fields.
    const last = events.at(-1);
    const isUnderNewFields = last?.type === 'conversation/request' && last.newPrefix;
    const current = isUnderNewFields ? { ...state, prefix: state.events + events.length - 1 } : state;
    const isReply = readAs(format, { ...batch, messages }).some(({ role }) => role === 'model');
    const { revision, unanswered } = isReply
      ? placeReply(current, options.replyTo)
      : { revision: revisionOf(current), unanswered: state.unanswered };
    const reuse = use.previous !== undefined && { reuse: { seq: use.previous, held: use.held } };
    for (const [i, message] of messages.entries()) {
      const keyed = i === 0 && key !== undefined && { key, count: messages.length, ...reuse };
      events.push({ type: 'message', index: state.length + i, id: state.stored + i, ...keyed, revision, message });
    }
    return { events, unanswered };
  });
  return { index, length, duplicate };
}
