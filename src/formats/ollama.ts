// Ollama's native `/api/chat`. Content is always one string, with images and thinking in fields beside it.
import { MARKER_OPENING } from '../text/markers.ts';
import { callPart, mediaPart, paragraphs } from './blocks.ts';
import type { Format, Json, Message, Part, PartChange } from './format.ts';
import { image } from './media.ts';
import { openaiChat } from './openai-chat.ts';
import { nameOf, objectAt, objectsAt, stringAt, without, wrongRole, wrongShape } from './shape.ts';

/** The calls of one turn. Each waits in a queue under its id, under its tool's name, and under the empty name. */
interface Round {
  readonly queues: Map<string | undefined, Part[]>;
  readonly answered: Set<Part>;
  /** The call of each result so far, so that a result that is read again gets the same one. */
  readonly order: (Part | undefined)[];
}

/** For each result, its round and how many results that has had up to it. */
const rounds = new WeakMap<Message, [round: Round, results: number]>();

function roundAfter(previous: Message | undefined): Round {
  const queues: Round['queues'] = new Map();
  for (const call of previous?.parts.filter(({ kind }) => kind === 'call').reverse() ?? []) {
    for (const name of [call.id, call.tool, '']) {
      if (!queues.get(name)?.push(call)) queues.set(name, [call]);
    }
  }
  return { queues, answered: new Set(), order: [] };
}

function takeCall({ queues, answered }: Round, name: string): Part | undefined {
  const queue = queues.get(name) ?? queues.get('') ?? [];
  let call = queue.pop();
  while (call && answered.has(call)) call = queue.pop();
  if (call) answered.add(call);
  return call;
}

/** Only newer servers give a call an id. A result names its call by that, by the tool's name, or by its place alone. */
function readResult(raw: Json, path: string, previous: Message | undefined): Message {
  const [round, results] = (previous && rounds.get(previous)) ?? [roundAfter(previous), 0];
  const named = nameOf(raw.tool_call_id) || nameOf(raw.tool_name) || nameOf(raw.name);
  round.order[results] ??= takeCall(round, named);
  const call = round.order[results];
  const media = imagesOf(raw, path).flatMap((part) => part.media ?? []);
  const text = stringAt(raw.content ?? '', `${path}.content`);
  const part: Part = { kind: 'result', slot: -1, id: call?.id ?? named, text, media: media.length ? media : undefined };
  const message: Message = { role: 'user', parts: [part], raw };
  rounds.set(message, [round, results + 1]);
  return message;
}

function imagesOf(raw: Json, path: string): Part[] {
  const images = raw.images ?? [];
  if (!Array.isArray(images)) throw wrongShape(`${path}.images`, 'an array', images);
  return images.map((data) => mediaPart(image(data), -1));
}

/** A call without an id goes by its arguments, and by its tool too if an earlier call had the same ones. */
function readCalls(raw: Json, path: string): Part[] {
  const seen = new Set<string>();
  return objectsAt(raw.tool_calls ?? [], path, 'an array').map((call, i) => {
    const at = `${path}[${i}].function`;
    const { name, arguments: input } = objectAt(call.function, at);
    const tool = stringAt(name, `${at}.name`);
    const part = callPart('', tool, input ?? {}, -1, at);
    const written = part.text.slice(tool.length + 1);
    const id = nameOf(call.id) || (seen.has(written) ? part.text : written);
    seen.add(written);
    return { ...part, id };
  });
}

/** A user's words, and then each marker that was written after them, such as the one that stands for an image. */
function splitMarkers(content: string): string[] {
  const pieces = content.split('\n\n');
  const isMarker = (piece: string): boolean => piece.startsWith(MARKER_OPENING) && !piece.includes('\n');
  const end = pieces.findLastIndex((piece) => !isMarker(piece)) + 1;
  return end ? [pieces.slice(0, end).join('\n\n'), ...pieces.slice(end)] : pieces;
}

function readMessage(raw: Json, path: string, previous?: Message): Message {
  const { role: kind } = raw;
  if (kind === 'tool') return readResult(raw, path, previous);
  if (kind !== 'user' && kind !== 'assistant' && kind !== 'system') {
    throw wrongRole(path, 'system, user, assistant, tool');
  }
  const content = stringAt(raw.content ?? '', `${path}.content`);
  const thinking = nameOf(raw.thinking);
  const others = [...imagesOf(raw, path), ...readCalls(raw, `${path}.tool_calls`)];
  const texts = !content && others.length ? [] : kind === 'user' ? splitMarkers(content) : [content];
  const parts: Part[] = [...texts.map((text): Part => ({ kind, slot: -1, text })), ...others];
  if (thinking) parts.unshift({ kind: 'thinking', slot: -1, text: thinking });
  return { role: kind === 'assistant' ? 'model' : kind, parts, raw };
}

function rewrite({ raw, parts }: Message, changes: readonly PartChange[]): Json {
  const changeOf = new Map(changes.map((change) => [change.part, change]));
  const texts = parts.flatMap((part) => {
    if (part.kind === 'thinking' || part.kind === 'call') return [];
    return (changeOf.get(part) ?? part).text || [];
  });
  let edited: Json = { ...raw, content: texts.join('\n\n') };
  if (changes.some(({ part }) => part.kind === 'thinking')) edited = without(edited, 'thinking');
  if (changes.some(({ part, dropMedia }) => part.kind === 'result' && dropMedia)) return without(edited, 'images');
  if (!changes.some(({ part }) => part.kind === 'media')) return edited;
  const pictures = parts.filter(({ kind }) => kind === 'media');
  const images = (raw.images as unknown[]).filter((_, at) => !changeOf.has(pictures[at]));
  return images.length ? { ...edited, images } : without(edited, 'images');
}

export const ollama: Format = {
  name: 'ollama',
  listKey: () => 'messages',
  readHead: openaiChat.readHead,
  readsPrevious: true,
  readMessage,
  rewrite,
  appendText: (raw, text) => ({ ...raw, content: paragraphs(nameOf(raw.content), text) }),
  textMessage: openaiChat.textMessage,
  toolDefinition: openaiChat.toolDefinition,
};
