import type { Json } from '../formats/format.ts';
import { isObject } from '../formats/shape.ts';
import { Lessons } from './lessons.ts';
import { type AdapterOptions, splitOptions } from './options.ts';
import { sendCompacted } from './recovery.ts';
import { mayBeRejection } from './rejections.ts';

export type { AdapterReport } from './options.ts';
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

/** The Anthropic provider takes `blockBinding` with adaptive thinking, and adds the beta header itself. */
function withDropBlock(params: Json): Json | undefined {
  const providers = params.providerOptions as Record<string, Json | undefined> | undefined;
  const thinking = providers?.anthropic?.thinking;
  if (!isObject(thinking) || thinking.type !== 'adaptive' || thinking.blockBinding) return undefined;
  const blockBinding = { prefixMismatchBehavior: 'drop_block' };
  const anthropic = { ...providers?.anthropic, thinking: { ...thinking, blockBinding } };
  return { ...params, providerOptions: { ...providers, anthropic } };
}

function refusalOf(outcome: PromiseSettledResult<unknown>): string | undefined {
  const error: unknown = outcome.status === 'rejected' && outcome.reason;
  if (!isObject(error) || !mayBeRejection(error.statusCode)) return undefined;
  return `${error.message} ${error.responseBody}`;
}

/**
 * Middleware for the AI SDK's `wrapLanguageModel`. Make one and keep it: it remembers what providers have refused.
 *
 * @example
 * const model = wrapLanguageModel({ model: openai('gpt-5'), middleware: compactionMiddleware({ budget: 100_000 }) });
 */
export function compactionMiddleware(given: CompactionMiddlewareOptions = {}): CompactionMiddleware {
  const { options, hooks } = splitOptions(given);
  const lessons = new Lessons();

  // `transformParams` could not send a second, different request, so the model is called from here.
  const wrap =
    <Method extends string>(method: Method): Wrap<Method> =>
    async <Params, Result>({ params, model }: { params: Params; model: Model<Method, Params, Result> }) => {
      const outcome = await sendCompacted<PromiseSettledResult<Result>>({
        ...hooks,
        request: params as Json,
        options: { ...options, format: 'ai-sdk', model: options.model ?? model.modelId },
        lessons,
        scope: `${model.provider} ${model.modelId}`,
        withDropBlock,
        send: async (body) => (await Promise.allSettled([model[method](body as Params)]))[0],
        refusalOf,
      });
      if (outcome.status === 'rejected') throw outcome.reason;
      return outcome.value;
    };

  return { specificationVersion: 'v3', wrapGenerate: wrap('doGenerate'), wrapStream: wrap('doStream') };
}
