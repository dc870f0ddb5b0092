// Newer Claude models bind each thinking block to all that came before it, and refuse one whose prefix has changed.
import type { FormatName, Json } from '../formats/format.ts';
import { fieldsOf, isObject } from '../formats/shape.ts';
import { modelFor } from '../models/model.ts';
import { compacted } from './compacting.ts';
import type { Middleware } from './send.ts';
import { stripThinking } from './strip-thinking.ts';

/** The API takes `block_binding` with two kinds of thinking only. A caller's own choice stands. */
function anthropicDropBlock(body: Json, byDefault?: Json): Json | undefined {
  const thinking = body.thinking ?? byDefault;
  if (!isObject(thinking) || (thinking.type !== 'adaptive' && thinking.type !== 'enabled')) return undefined;
  const binding = fieldsOf(thinking.block_binding);
  if (binding.prefix_mismatch_behavior) return undefined;
  return { ...body, thinking: { ...thinking, block_binding: { ...binding, prefix_mismatch_behavior: 'drop_block' } } };
}

/** The AI SDK's Anthropic provider takes `blockBinding` with adaptive thinking, and adds the beta header itself. */
function aiSdkDropBlock(params: Json, byDefault?: Json): Json | undefined {
  const providers = params.providerOptions as Record<string, Json | undefined> | undefined;
  const thinking = providers?.anthropic?.thinking ?? byDefault;
  if (!isObject(thinking) || thinking.type !== 'adaptive' || thinking.blockBinding) return undefined;
  const blockBinding = { prefixMismatchBehavior: 'drop_block' };
  const anthropic = { ...providers?.anthropic, thinking: { ...thinking, blockBinding } };
  return { ...params, providerOptions: { ...providers, anthropic } };
}

const DROP_BLOCK: Partial<Record<FormatName, (body: Json, byDefault?: Json) => Json | undefined>> = {
  anthropic: anthropicDropBlock,
  'ai-sdk': aiSdkDropBlock,
};

/** Leaves out the thinking that is known to be invalid, and asks the provider to drop any other and not to fail. */
export const keepThinkingValid: Middleware = (given, next) => {
  const folded = compacted(given);
  const { thinkingEnd, options } = folded;
  const call = thinkingEnd ? { ...folded, ...stripThinking(folded, thinkingEnd) } : folded;
  // What a request means that says nothing about thinking.
  const byDefault =
    options.model && modelFor(options.model, options.format).thinksByDefault ? { type: 'adaptive' } : undefined;
  const body =
    call.report.bindsThinking && !call.refusesDropBlock && DROP_BLOCK[options.format]?.(call.body, byDefault);
  return next(body ? { ...call, body, dropsBlocks: true } : call);
};
