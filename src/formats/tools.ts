// A request's tool definitions. A deferred tool is left out of the prompt until something in the history loads it.
import type { Head, Json, Message } from './format.ts';
import { providerFields } from './guards.ts';
import { isObject, jsonAt, nameOf, without } from './shape.ts';

/** Schemas are denser than prose, so this errs high. */
const SCHEMA_CHARACTERS_PER_TOKEN = 3.5;

const isDeferred = (tool: unknown): tool is Json =>
  isObject(tool) && (tool.defer_loading ?? providerFields(tool).deferLoading) === true;

/** The objects that hold each tool's name and description, whatever a format wraps them in. */
function definitionsIn(tools: unknown): Json[] {
  // The AI SDK's tool set is keyed by name.
  if (isObject(tools)) return Object.entries(tools).map(([name, tool]) => ({ ...(tool as Json), name }));
  return [tools]
    .flat()
    .filter(isObject)
    .flatMap((tool) => {
      const wrapped = tool.function ?? tool.custom ?? tool.toolSpec;
      return wrapped ?? tool.functionDeclarations ?? tool.function_declarations ?? tool.tools ?? tool;
    })
    .filter(isObject);
}

/** What the model is shown of a tool at the start. OpenAI shows a deferred tool without its parameters. */
function shownOf(tool: unknown): unknown {
  if (isDeferred(tool)) {
    const isOpenAi = 'parameters' in tool || (isObject(tool.providerOptions) && 'openai' in tool.providerOptions);
    return isOpenAi ? without(tool, 'parameters', 'inputSchema') : [];
  }
  // A namespace of tools.
  if (!isObject(tool) || !Array.isArray(tool.tools)) return tool;
  return { ...tool, tools: tool.tools.filter((inner) => !isDeferred(inner)) };
}

export function readTools(tools: unknown): Pick<Head, 'tools' | 'deferredTools' | 'toolDescriptions'> {
  const toolDescriptions = (): Map<string, string> =>
    new Map(definitionsIn(tools).map(({ name, type, description }) => [nameOf(name ?? type), nameOf(description)]));
  if (!Array.isArray(tools)) return { tools, toolDescriptions };
  const deferredTools = definitionsIn(tools).filter(isDeferred);
  return deferredTools.length
    ? { tools: tools.flatMap(shownOf), deferredTools, toolDescriptions }
    : { tools, toolDescriptions };
}

/** Claude takes no more strict tools than this in one request. It lets others stand beside them. */
const CLAUDE_STRICT_TOOLS = 20;

/** Whether one more function beside these tools has to be strict. Some hosts refuse a list in which only some are. */
export function demandsStrict(tools: unknown, isClaude: boolean): boolean {
  const functions = definitionsIn(tools).filter(
    (each) => each.strict || each.parameters || each.input_schema || each.inputSchema,
  );
  const hasRoom = !isClaude || functions.length < CLAUDE_STRICT_TOOLS;
  return hasRoom && functions.length > 0 && functions.every(({ strict }) => strict === true);
}

/** A tool's definition with `strict` set, wherever the format keeps that. */
export function asStrict(definition: Json): Json {
  const key = ['function', 'toolSpec'].find((each) => definition[each]);
  return key ? { ...definition, [key]: asStrict(definition[key] as Json) } : { ...definition, strict: true };
}

/** Charges a deferred tool to the part that loads it, so that what came before costs what it did. */
export function withLoadedTools(message: Message, { deferredTools }: Head): Message {
  if (!deferredTools || !message.parts.some((part) => part.loads)) return message;
  const parts = message.parts.map((part) => {
    const names = new Set(part.loads);
    const loaded = deferredTools.filter(({ name }) => names.has(nameOf(name)));
    if (!loaded.length) return part;
    const tokens = Math.ceil(jsonAt(loaded, 'tools').length / SCHEMA_CHARACTERS_PER_TOKEN);
    return { ...part, hiddenTokens: (part.hiddenTokens ?? 0) + tokens };
  });
  return { ...message, parts };
}
