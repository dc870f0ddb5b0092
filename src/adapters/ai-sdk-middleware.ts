// The middleware for the AI SDK, on either tokenizer.
import type { Json } from '../formats/format.ts';
import { errorText } from '../formats/replies/events.ts';
import { fieldsOf, isObject, optionalString } from '../formats/shape.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { type AdapterOptions, settingsOf } from './options.ts';
import { createPipeline } from './pipeline.ts';
import { REQUEST_ID, type Reported } from './reporting.ts';
import { type Call, type Chunk, type Reply, toReadable } from './send.ts';

/** As much of a model as is used. The SDK's own types would tie the middleware to one major version of it. */
type Model<Method extends string, Params, Result> = { readonly provider: string; readonly modelId: string } & Record<
  Method,
  (params: Params) => PromiseLike<Result>
>;

type Wrap<Method extends string> = <Params extends object, Result>(call: {
  params: Params;
  model: Model<Method, Params, Result>;
}) => Promise<Result>;

export interface CompactionMiddleware {
  readonly specificationVersion: 'v3';
  readonly wrapGenerate: Wrap<'doGenerate'>;
  readonly wrapStream: Wrap<'doStream'>;
}

function replyOf(call: Call, source: PromiseSettledResult<unknown>): Reply {
  if (source.status === 'rejected') {
    const { reason: thrown } = source;
    const status = isObject(thrown) ? thrown.statusCode : undefined;
    return {
      call,
      source,
      thrown,
      refusal: typeof status === 'number' ? { status, text: errorText(thrown) } : undefined,
    };
  }
  const result = source.value as Json & { stream?: ReadableStream<Json> };
  const reader = result.stream?.getReader();
  if (!reader) return { call, source, whole: result };
  const read = () => reader.read().then(({ value }) => value && { events: [value] });
  return { call, source, stream: { read, cancel: (reason) => void reader.cancel(reason).catch(() => {}) } };
}

function resultOf({ source, whole, stream, reportSoFar }: Reported): unknown {
  const settled = source as PromiseSettledResult<Json>;
  if (settled.status === 'rejected') throw settled.reason;
  const withReport = (holder: Json): Json =>
    reportSoFar
      ? { ...holder, providerMetadata: { ...fieldsOf(holder.providerMetadata), contextfold: reportSoFar() } }
      : holder;
  if (!stream) return withReport(whole ?? settled.value);
  const write = ({ events }: Chunk): unknown[] =>
    events.map((event) => (isObject(event) && event.type === 'finish' ? withReport(event) : event));
  return { ...settled.value, stream: toReadable(stream, write) };
}

function requestIdOf({ headers }: Json): string | undefined {
  const header = Object.entries(fieldsOf(headers)).find(([name]) => name.toLowerCase() === REQUEST_ID);
  return optionalString(header?.[1]);
}

export function createMiddleware(tokenizer: Tokenizer, options: AdapterOptions): CompactionMiddleware {
  const settings = settingsOf(options);
  const pipeline = createPipeline(tokenizer);

  // `transformParams` could not send a second, different request, so the model is called from here.
  const wrap =
    <Method extends string>(method: Method): Wrap<Method> =>
    async <Params, Result>({ params, model }: { params: Params; model: Model<Method, Params, Result> }) => {
      const request = params as Json;
      const signal = request.abortSignal as AbortSignal | undefined;
      const send = async (call: Call): Promise<Reply> => {
        const body = call.signal === signal ? call.body : { ...call.body, abortSignal: call.signal };
        const [settled] = await Promise.allSettled([model[method](body as Params)]);
        return replyOf(call, settled);
      };
      const { modelId, provider: scope } = model;
      const requestId = requestIdOf(request);
      const reply = await pipeline(
        { request, format: 'ai-sdk', model: modelId, scope, requestId, signal, settings },
        send,
      );
      return resultOf(reply) as Result;
    };

  return { specificationVersion: 'v3', wrapGenerate: wrap('doGenerate'), wrapStream: wrap('doStream') };
}
