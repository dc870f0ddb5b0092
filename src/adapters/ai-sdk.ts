import type { Json } from '../formats/format.ts';
import { errorText } from '../formats/replies/events.ts';
import { isObject } from '../formats/shape.ts';
import { o200k } from '../tokens/o200k.ts';
import { type AdapterOptions, settingsOf } from './options.ts';
import { createPipeline } from './pipeline.ts';
import { type Call, type Reply, toReadable } from './send.ts';

export type { AdapterReport } from './reporting.ts';
export type CompactionMiddlewareOptions = AdapterOptions;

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

function resultOf({ source, whole, stream }: Reply): unknown {
  const settled = source as PromiseSettledResult<Json>;
  if (settled.status === 'rejected') throw settled.reason;
  return stream ? { ...settled.value, stream: toReadable(stream, ({ events }) => events) } : (whole ?? settled.value);
}

/**
 * Middleware for the AI SDK's `wrapLanguageModel`. Make one and keep it: it remembers the model's look-ups, and what
 * providers have refused.
 *
 * @example
 * const model = wrapLanguageModel({ model: openai('gpt-5'), middleware: compactionMiddleware({ budget: 100_000 }) });
 */
export function compactionMiddleware(options: CompactionMiddlewareOptions = {}): CompactionMiddleware {
  const settings = settingsOf(options);
  const pipeline = createPipeline(o200k);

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
      const reply = await pipeline({ request, format: 'ai-sdk', model: modelId, scope, signal, settings }, send);
      return resultOf(reply) as Result;
    };

  return { specificationVersion: 'v3', wrapGenerate: wrap('doGenerate'), wrapStream: wrap('doStream') };
}
