// Turns a conversation's own request into one for its summary, and changes nothing that the provider's cache depends on
// unless it would keep the model from writing one.
import type { Json, Transcript } from '../formats/format.ts';
import { isObject, without } from '../formats/shape.ts';
import { countAt } from '../models/fields.ts';

/** The reply limit covers thinking too, and a summary that it cuts off is lost. */
const SLACK_TOKENS = 2000;

const REPLY_LIMITS = `max_tokens max_completion_tokens max_output_tokens maxOutputTokens options.num_predict
  generationConfig.maxOutputTokens generation_config.max_output_tokens inferenceConfig.maxTokens`;
const THINKING_BUDGETS = `thinking.budget_tokens generationConfig.thinkingConfig.thinkingBudget
  additionalModelRequestFields.thinking.budget_tokens`;
/** Fields that give the reply a shape, end it early, multiply it or put it off. */
const SHAPING = `response_format responseFormat text.format output_format output_config.format format outputConfig
  generationConfig.responseMimeType generationConfig.responseSchema generationConfig.responseJsonSchema
  generation_config.response_mime_type generation_config.response_schema prediction background n
  generationConfig.candidateCount stop stop_sequences stopSequences options.stop generationConfig.stopSequences
  inferenceConfig.stopSequences`;
const TOOL_CHOICES = 'tool_choice toolChoice toolConfig.toolChoice toolConfig.functionCallingConfig';

const pathsIn = (list: string): string[] => list.split(/\s+/);

/** A copy with the field at `path` changed, or removed if `change` gives nothing. A missing field stays missing. */
function changed(object: Json, [key, ...rest]: readonly string[], change: (value: unknown) => unknown): Json {
  const old = object[key];
  if (old === undefined || old === null || (rest.length && !isObject(old))) return object;
  const value = rest.length ? changed(old as Json, rest, change) : change(old);
  if (value === old) return object;
  return value === undefined ? without(object, key) : { ...object, [key]: value };
}

function changedAll(body: Json, paths: string, change: (value: unknown) => unknown): Json {
  return pathsIn(paths).reduce((object, path) => changed(object, path.split('.'), change), body);
}

function leavesChoice(choice: unknown): boolean {
  const mode = isObject(choice) ? (choice.mode ?? choice.type ?? Object.keys(choice)[0]) : choice;
  return /^(auto|none|validated)$/i.test(String(mode));
}

/** The request without whatever would force a tool call or a shape on the reply. */
export function unconstrained(body: Json): Json {
  const free = changedAll(body, SHAPING, () => undefined);
  return changedAll(free, TOOL_CHOICES, (choice) => (leavesChoice(choice) ? choice : undefined));
}

/** The request, able to get a reply of `tokens` in plain prose. */
export function forProse(body: Json, tokens: number): Json {
  const needed = 2 * tokens + SLACK_TOKENS + (countAt(body, ...pathsIn(THINKING_BUDGETS)) ?? 0);
  // A negative limit is Ollama's way to say that there is none.
  return changedAll(unconstrained(body), REPLY_LIMITS, (limit) =>
    typeof limit === 'number' && limit >= 0 ? Math.max(limit, needed) : limit,
  );
}

/** A message of our own words, to go between two messages of the other side. */
function interjection({ messages, format }: Transcript, role: 'user' | 'model', text: string): Json {
  const message = format.textMessage(role, text);
  // DeepSeek wants this field on every message of the model's once one has it.
  const needsReasoning = role === 'model' && messages.some(({ raw }) => 'reasoning_content' in raw);
  return needsReasoning ? { ...message, reasoning_content: '' } : message;
}

/**
 * The request's messages, then an instruction. A word from the model comes between them, because some providers refuse
 * a user's message straight after another, after a tool's or after a system message.
 */
export function withInstruction(transcript: Transcript, instruction: string): Json[] {
  const { messages, format } = transcript;
  const between = messages.at(-1)?.role === 'model' ? [] : [interjection(transcript, 'model', 'One moment.')];
  return [...messages.map(({ raw }) => raw), ...between, format.textMessage('user', instruction)];
}
