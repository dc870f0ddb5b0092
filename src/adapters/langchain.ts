import { AIMessage, type BaseMessageLike, coerceMessageLikeToMessage } from '@langchain/core/messages';
import type { Runnable } from '@langchain/core/runnables';
import { toJsonSchema } from '@langchain/core/utils/json_schema';
import { type AgentMiddleware, createMiddleware, type ModelRequest, type ToolRuntime, tool } from 'langchain';
import type { Json } from '../formats/format.ts';
import { readTranscript } from '../formats/read.ts';
import { chatAttaching } from '../formats/replies/attachments.ts';
import { errorText } from '../formats/replies/events.ts';
import { blamesRequest } from '../formats/replies/refusals.ts';
import { resultContent } from '../formats/replies/reply-format.ts';
import { fieldsOf, optionalString, stringAt } from '../formats/shape.ts';
import { lookUp } from '../recall/recall.ts';
import { recallTool } from '../recall/tool.ts';
import { RECALL_TOOL } from '../text/markers.ts';
import { o200k } from '../tokens/o200k.ts';
import { type AdapterOptions, settingsOf } from './options.ts';
import { createPipeline } from './pipeline.ts';
import { NOT_ATTACHED } from './recall/answers.ts';
import type { Call, Reply } from './send.ts';

export type { AdapterReport, CutReport } from './hooks.ts';
export type CompactionMiddlewareOptions = AdapterOptions;

/** One look-up returns at most this share of the budget, and at most this many tokens. */
const LOOK_UP = { share: 0.2, tokens: 8000 };

/** A model that was named by a string keeps its settings in `_defaultConfig`. */
const settingsOfModel = (model: unknown): Json => ({ ...fieldsOf(fieldsOf(model)._defaultConfig), ...fieldsOf(model) });

/** The part of a request that the model reads. A provider's own tools have no schema, and stay as they are. */
function bodyOf({ model, systemMessage, messages }: ModelRequest, tools: ModelRequest['tools']): Json {
  const definitions = tools.map((each) => {
    const { name, description, schema, extras } = each as Json;
    return schema ? { name, description, extras, schema: toJsonSchema(schema as Json) } : each;
  });
  const { contextManagement, truncation } = settingsOfModel(model);
  return {
    system: systemMessage,
    messages,
    tools: tools.length ? definitions : undefined,
    contextManagement,
    truncation,
  };
}

/** The request for a reply in plain text that the caller's stream does not show. */
function aside(request: ModelRequest): ModelRequest {
  const model = (request.model as Runnable).withConfig({ tags: ['nostream'] });
  return { ...request, model, responseFormat: undefined, toolChoice: undefined };
}

/** LangChain's integrations each put the HTTP status in a field of their own, and some wrap the provider's error. */
function refusalOf(reason: unknown): Reply['refusal'] {
  const errors = [reason, fieldsOf(reason).cause].map(fieldsOf);
  const statuses = errors.map(
    (error) => error.status ?? error.statusCode ?? error.status_code ?? fieldsOf(error.$metadata).httpStatusCode,
  );
  const status = statuses.find(blamesRequest) as number | undefined;
  return status === undefined ? undefined : { status, text: errors.map(errorText).join(' ') };
}

function replyOf(call: Call, source: PromiseSettledResult<unknown>): Reply {
  if (source.status === 'rejected') return { call, source, refusal: refusalOf(source.reason) };
  // With structured output, the message comes in a list.
  const message = [source.value, fieldsOf(source.value).messages].flat().find((each) => AIMessage.isInstance(each));
  const counts = message?.usage_metadata;
  const usage = counts && {
    prompt_tokens: counts.input_tokens,
    prompt_tokens_details: {
      cached_tokens: counts.input_token_details?.cache_read,
      cache_write_tokens: counts.input_token_details?.cache_creation,
    },
    completion_tokens: counts.output_tokens,
  };
  return { call, source, whole: { message, usage } };
}

/**
 * The content of a look-up's result. It stays in the agent's state, so it holds a file only where the provider is sure
 * to take one: if the file came from a result, or if the provider is Anthropic.
 */
function answerTo(query: unknown, history: readonly unknown[], maxTokens: number): unknown {
  const { messages } = readTranscript(history, 'langchain');
  const { text, attachments } = lookUp(o200k, messages, stringAt(query, 'query'), maxTokens);
  const caller = history.findLast((message) => AIMessage.isInstance(message));
  const takesUploads = caller?.response_metadata.model_provider === 'anthropic';
  const shown = attachments.filter(
    ({ message, part }) => takesUploads || messages[message].parts[part].kind === 'result',
  );
  const files = shown.flatMap(({ message, part }) =>
    chatAttaching.filesOf(messages[message], messages[message].parts[part], ''),
  );
  return resultContent(shown.length < attachments.length ? `${text}\n\n${NOT_ATTACHED}` : text, files);
}

/**
 * Middleware for LangChain's `createAgent`. It compacts what the model is sent, and leaves the agent's state whole.
 * An agent that has tools gets one more, with which the model looks up what was left out.
 *
 * @example
 * const agent = createAgent({ model, tools, middleware: [compactionMiddleware({ budget: 100_000 })] });
 */
export function compactionMiddleware(options: CompactionMiddlewareOptions = {}): AgentMiddleware {
  const settings = settingsOf(options);
  const pipeline = createPipeline(o200k);
  const recalls = settings.options.budget !== undefined && settings.options.recall !== false && !settings.observe;
  let maxTokens = LOOK_UP.tokens;

  // LangChain streams a reply to the caller as it comes, so a look-up cannot be hidden. It is a step like any other.
  const { description, input_schema: schema } = recallTool('anthropic') as { description: string; input_schema: Json };
  const recallingTool = tool(
    (input: unknown, { state }: ToolRuntime<{ messages: unknown[] }>) =>
      answerTo(fieldsOf(input).query, state.messages, maxTokens),
    { name: RECALL_TOOL, description, schema },
  );

  return createMiddleware({
    name: 'ContextfoldMiddleware',
    tools: recalls ? [recallingTool] : [],
    async wrapModelCall(request, handler) {
      const own = request.tools.filter((each) => each !== recallingTool);
      // A chat gets its old turns back without a tool, and an agent may have brought its own.
      const tools = own.length && !own.some(({ name }) => name === RECALL_TOOL) ? request.tools : own;
      const send = async (call: Call): Promise<Reply> => {
        if (call.report?.budget) maxTokens = Math.min(LOOK_UP.tokens, Math.ceil(call.report.budget * LOOK_UP.share));
        const messages = (call.body.messages as BaseMessageLike[]).map(coerceMessageLikeToMessage);
        const [settled] = await Promise.allSettled([
          handler({ ...(call.purpose === 'summary' ? aside(request) : request), messages, tools }),
        ]);
        return replyOf(call, settled);
      };
      const named = settingsOfModel(request.model);
      const model = optionalString(named.model ?? named.modelName);
      const { signal, configurable } = request.runtime;
      const endUser = configurable?.thread_id?.toString();
      const reply = await pipeline(
        { request: bodyOf(request, tools), format: 'langchain', model, scope: 'langchain', endUser, signal, settings },
        send,
      );
      const settled = reply.source as PromiseSettledResult<AIMessage>;
      if (settled.status === 'rejected') throw settled.reason;
      return settled.value;
    },
  });
}
