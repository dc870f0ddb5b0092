// ShareGPT is the form of most public chat data: a list of `{ from, value }`. Sets for training a model to use tools
// add `system`, `tools`, and turns from `function_call` and `observation`, whose JSON is written as text.
import type { Json } from '../../formats/format.ts';
import { isObject, nameOf, objectsIn, optionalString } from '../../formats/shape.ts';
import { type Log, type Source, sourceAt } from './log.ts';
import { chatMessages, type Turn } from './turns.ts';
import { objectsWrittenIn } from './written-json.ts';

const SPEAKERS: readonly (readonly [RegExp, Turn['role']])[] = [
  [/^system$/i, 'system'],
  [/^(human|user)$/i, 'user'],
  [/^(gpt|chatgpt|assistant|model|bing|bard)$/i, 'assistant'],
  [/^(function|tool)_call$/i, 'call'],
  [/^(observation|(function|tool)([-_]response)?)$/i, 'result'],
];

export const isShareGptTurn = (turn: Json): boolean => 'from' in turn && 'value' in turn;

/** Under `conversations`, many sets write `role` and `content` instead. The other names hold ShareGPT's turns only. */
function turnsListedIn(row: Json): Json[] | undefined {
  if (Array.isArray(row.conversations)) return objectsIn(row.conversations);
  return [row.conversation, row.items, row.messages].map(objectsIn).find((list) => list.some(isShareGptTurn));
}

const speakerOf = (turn: Json): string => nameOf(turn.from ?? turn.role);

export const isShareGptConversation = (row: Json): boolean => turnsListedIn(row)?.some(speakerOf) ?? false;

/** A call or a tool's definition, which may be wrapped as Chat Completions wraps it. */
const functionOf = (object: Json): Json => (isObject(object.function) ? object.function : object);
const asText = (value: unknown): string => optionalString(value) ?? JSON.stringify(value) ?? '';

function turnsOf(turn: Json, source: Source): Turn[] {
  const role = SPEAKERS.find(([pattern]) => pattern.test(speakerOf(turn)))?.[1];
  const content = asText(turn.value ?? turn.content ?? '');
  if (role !== 'call') return role ? [{ role, content, ...source }] : [];
  const calls = objectsWrittenIn(content).map(functionOf);
  if (calls.length === 0 || !calls.every(({ name }) => nameOf(name)))
    return [{ role: 'assistant', content, ...source }];
  return calls.map(({ name, arguments: args = {} }) => ({
    role,
    call: { type: 'function', function: { name, arguments: asText(args) } },
    ...source,
  }));
}

/** A Chat Completions request. ShareGPT has no times, and does not name the model. */
export function readShareGptConversation(row: Json): Log {
  const system = nameOf(row.system) ? [{ from: 'system', value: row.system }] : [];
  const turns = [...system, ...(turnsListedIn(row) ?? [])].map((turn) => turnsOf(turn, sourceAt(row)));
  const { messages, sources } = chatMessages(turns.flat());
  const tools = objectsWrittenIn(row.tools).map((tool) => ({ type: 'function', function: functionOf(tool) }));
  return {
    body: { messages, ...(tools.length > 0 && { tools }) },
    sources,
    title: optionalString(row.title),
    counts: { 'Messages from an unknown speaker left out': turns.filter((each) => each.length === 0).length },
  };
}
