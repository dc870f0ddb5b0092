// A conversation of ChatGPT's data export is a tree of nodes under `mapping`, and `current_node` is the last one shown.
// A call is an assistant's message to a `recipient`, and any number of messages from that tool follow it.
import type { Json } from '../../formats/format.ts';
import { fieldsOf, isObject, nameOf, objectsIn, optionalString } from '../../formats/shape.ts';
import { branchTo } from './branches.ts';
import { type Log, modelField, type Source, sourceAt } from './log.ts';
import { chatMessages, type Turn } from './turns.ts';

/** Summaries of the model's thinking, which are for display, and the memory's bookkeeping. */
const NOT_SENT = new Set<unknown>(['thoughts', 'reasoning_recap', 'model_editable_context']);
/** The fields in which the kinds of content keep their text. The last two hold the user's custom instructions. */
const TEXT_FIELDS = ['parts', 'text', 'result', 'user_profile', 'user_instructions'];

export const isChatGptConversation = (row: Json): boolean =>
  isObject(row.mapping) && Object.values(row.mapping).some((node) => isObject(node) && 'message' in node);

const contentOf = (message: Json): Json => fieldsOf(message.content);
const isKnown = (message: Json): boolean => TEXT_FIELDS.some((field) => field in contentOf(message));

/** A part is a string, or an object such as the transcript of what was spoken. */
const textOf = (content: Json): string =>
  TEXT_FIELDS.flatMap((field) => content[field])
    .map((part) => nameOf(isObject(part) ? part.text : part))
    .filter(Boolean)
    .join('\n\n');

/** The export only points to an image, so it is counted as a linked one is. */
const imagesOf = (content: Json): Json[] =>
  objectsIn(content.parts)
    .filter((part) => part.content_type === 'image_asset_pointer')
    .map((part) => ({ type: 'image_url', image_url: { url: part.asset_pointer } }));

const callTurn = (name: string, input: string, source: Source): Turn => ({
  role: 'call',
  call: { type: 'custom', custom: { name, input } },
  ...source,
});

function turnsOf(message: Json, source: Source, previous: Turn | undefined): Turn[] {
  const { role, name } = fieldsOf(message.author);
  const content = contentOf(message);
  const text = textOf(content);
  if (role === 'tool') {
    const result: Turn = { role: 'result', content: text, ...source };
    if (previous?.role === 'call') return [result];
    if (!text) return [];
    // ChatGPT runs some tools unasked, as when it reads an uploaded file.
    return previous?.role === 'result' ? [result] : [callTurn(nameOf(name) || 'tool', '', source), result];
  }
  const recipient = optionalString(message.recipient) ?? 'all';
  if (role === 'assistant' && recipient !== 'all') return [callTurn(recipient, text, source)];
  const images = role === 'user' ? imagesOf(content) : [];
  if (images.length > 0)
    return [{ role: 'user', content: text ? [...images, { type: 'text', text }] : images, ...source }];
  if (!text) return [];
  if (role === 'system' || content.content_type === 'user_editable_context')
    return [{ role: 'system', content: text, ...source }];
  return [{ role: role === 'assistant' ? 'assistant' : 'user', content: text, ...source }];
}

/** The branch that was last shown, as a Chat Completions request. The export does not hold ChatGPT's system prompt. */
export function readChatGptConversation(row: Json): Log {
  const nodes = new Map<unknown, Json>(Object.entries(fieldsOf(row.mapping)).map(([id, node]) => [id, fieldsOf(node)]));
  const leaf = nodes.get(row.current_node) ?? [...nodes.values()].at(-1);
  const branch = branchTo(leaf, nodes, 'parent');
  const sent = objectsIn(branch.map((node) => node.message)).filter(
    (message) => !NOT_SENT.has(contentOf(message).content_type),
  );
  const turns: Turn[] = [];
  for (const message of sent) turns.push(...turnsOf(message, sourceAt(row, message.create_time), turns.at(-1)));
  const { messages, sources } = chatMessages(turns);
  const model = sent.map(({ metadata }) => fieldsOf(metadata).model_slug).findLast(Boolean);
  return {
    body: { ...modelField(model), messages },
    sources,
    title: optionalString(row.title),
    counts: {
      'Messages of abandoned branches left out': nodes.size - branch.length,
      'Messages of an unknown shape left out': sent.filter((message) => !isKnown(message)).length,
      'Tool results whose text the export does not hold': messages.filter(
        ({ role, content }) => role === 'tool' && !content,
      ).length,
    },
  };
}
