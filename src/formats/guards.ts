// Rules of a provider that hold whichever format carries the request to it. Claude, for one, is reached through its own
// API, Bedrock, the AI SDK, LangChain and gateways, which spell the same fields in different ways.
import type { Json, Message } from './format.ts';
import { isObject, nameOf, objectsIn } from './shape.ts';

/** The fields that the AI SDK files under a provider's name in `providerOptions`. */
export function providerFields(block: Json): Json {
  return isObject(block.providerOptions) ? Object.assign({}, ...Object.values(block.providerOptions)) : {};
}

/** Claude's citations name a source by its place among all in the request, so none may leave while they are on. */
export function isCitable(block: unknown): boolean {
  if (!isObject(block)) return false;
  const holders = [block, providerFields(block), block.document, block.searchResult];
  return holders.some((holder) => isObject(holder) && isObject(holder.citations) && holder.citations.enabled === true);
}

/** The names of the deferred tools that some blocks load. Without such a block, the model loses the tool. */
export function toolsLoadedBy(blocks: unknown): string[] | undefined {
  const names: string[] = [];
  for (const block of isObject(blocks) ? [blocks] : objectsIn(blocks)) {
    for (const holder of [block, providerFields(block)]) {
      if (holder.type === 'tool_reference' || holder.type === 'tool-reference')
        names.push(nameOf(holder.tool_name ?? holder.toolName ?? holder.name));
    }
  }
  return names.length ? names : undefined;
}

/** A call from the server's own code belongs to a run that is still open, during which only results may be sent. */
export function isCalledByCode({ caller }: Json): boolean {
  return isObject(caller) && caller.type !== 'direct';
}

/** Whether the server edits the history. Clearing old thinking is the one edit that leaves the history ours to fold. */
function editsHistory(management: unknown): boolean {
  const edits = isObject(management) ? management.edits : management;
  return Array.isArray(edits) && edits.some((edit) => !nameOf(edit?.type).startsWith('clear_thinking'));
}

const HIDDEN_HISTORY = [
  'previous_response_id',
  'previousResponseId',
  'conversation',
  'thread',
  'cachedContent',
  'cached_content',
  'previous_interaction_id',
];

/** Whether a request's parameters say that the server holds or edits the history. */
export function isServerHeld(fields: Json): boolean {
  return (
    HIDDEN_HISTORY.some((name) => fields[name]) ||
    fields.truncation === 'auto' ||
    editsHistory(fields.context_management ?? fields.contextManagement)
  );
}

/** Names the settings that some fields change. Each inner field is a setting of its own, as in `output_config.effort`. */
export function settingNames(fields: Json): string | undefined {
  const names = Object.entries(fields).flatMap(([name, value]) => {
    if (isObject(value)) return Object.keys(value).map((inner) => `${name}.${inner}`);
    return value === undefined || value === null ? [] : [name];
  });
  return names.sort().join() || undefined;
}

/** Adds to a system message what its other fields do: change settings, end its effect, or change the tools. */
export function withSystemFields(message: Message, fields: Json): Message {
  if (message.role !== 'system') return message;
  const changes = objectsIn(fields.toolChanges);
  const loads = changes.filter(({ type }) => type === 'tool_addition').map(({ toolName }) => nameOf(toolName));
  const parts = message.parts.length ? message.parts : [{ kind: 'system', slot: -1, text: '' } as const];
  const clearAt = fields.clear_at ?? fields.clearAt;
  return {
    ...message,
    parts: changes.length ? parts.with(0, { ...parts[0], anchors: true, loads }) : parts,
    settings: settingNames({ output_config: fields.output_config, effort: fields.effort }),
    expires: Boolean(clearAt) && clearAt !== 'never',
  };
}
